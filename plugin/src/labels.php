<?php

/** What git last said of each post: where its file is, and when it goes live. */

declare(strict_types=1);

namespace Slotpress;

use WP_Post;
use WP_REST_Request;
use WP_REST_Response;

/** The underscore keeps it out of the editor's custom fields. It is not registered, so no route shows it. */
const LABEL = '_slotpress_label';

const LABELS_SCHEMA = [
    'type' => 'array',
    'required' => true,
    'maxItems' => 100,
    'items' => [
        'type' => 'object',
        'properties' => [
            'row' => ['type' => 'integer', 'required' => true, 'minimum' => 1],
            'mark' => ['type' => 'string', 'required' => true],
            'post' => ['type' => 'string'],
            'slug' => ['type' => 'string'],
            'title' => ['type' => 'string'],
            'file' => ['type' => 'string'],
            'live' => ['type' => 'integer'],
            'expires' => ['type' => 'integer'],
            'takes_down' => ['type' => 'integer'],
            'waits_for' => ['type' => 'string'],
        ],
    ],
];

/**
 * Empty unless $stored belongs to this very row: a plugin that duplicates a post copies its meta too.
 *
 * @param mixed $stored
 * @return array<array-key, mixed>
 */
function own_meta(int $id, $stored): array
{
    return is_array($stored) && ($stored['row'] ?? 0) === $id ? $stored : [];
}

/** @return array<array-key, mixed> Empty for a post that is not known to be in git. */
function label(WP_Post $post): array
{
    return own_meta($post->ID, get_post_meta($post->ID, LABEL, true));
}

/** When the plugin is to take the post down, or 0. */
function expiry(int $id): int
{
    return (int) (own_meta($id, get_post_meta($id, LABEL, true))['takes_down'] ?? 0);
}

/** Gives only each label's mark, which tells nothing of a post that the user may not read. */
function list_labels(): WP_REST_Response
{
    $sql = 'SELECT post_id, meta_value FROM ' . db()->postmeta . " WHERE meta_key = '" . LABEL . "'";
    /** @var list<object{post_id: string, meta_value: string}> $rows */
    $rows = db()->get_results($sql);
    $marks = [];
    foreach ($rows as $found) {
        $label = own_meta((int) $found->post_id, maybe_unserialize($found->meta_value));
        // An earlier version of the plugin dropped `takes_down`, so its labels must be sent again.
        $mark = isset($label['takes_down']) ? (string) ($label['mark'] ?? '') : 'outdated';
        $marks += $label ? [$found->post_id => $mark] : [];
    }
    // Every `reconcile` asks, and so mends an alarm that an object cache has lost.
    set_alarm();
    return new WP_REST_Response(['marks' => (object) $marks]);
}

/**
 * After a restore, the id may be a stranger's.
 *
 * @param array<string, int|string> $label
 */
function is_meant_for(WP_Post $post, array $label): bool
{
    $has = ['post' => label($post)['post'] ?? '', 'slug' => $post->post_name, 'title' => $post->post_title];
    return array_intersect_assoc(array_filter($has, fn ($value): bool => $value !== ''), $label) !== [];
}

/** Writes meta alone, so a post gets no revision and keeps its modified time. An empty mark removes a label. */
function set_labels(WP_REST_Request $request): WP_REST_Response
{
    /** @var list<array<string, int|string>> $labels */
    $labels = $request['labels'];
    $skipped = [];
    // One query for all, in place of two for each.
    _prime_post_caches(array_map('intval', array_column($labels, 'row')), false);
    foreach ($labels as $label) {
        $post = get_post((int) $label['row']);
        $has_expiry = ($label['takes_down'] ?? 0) || expiry((int) $label['row']);
        if (!$post instanceof WP_Post || !current_user_can('edit_post', $post->ID) || wp_is_post_revision($post)) {
            $skipped[] = $label['row'];
        } elseif ($label['mark'] === '') {
            delete_post_meta($post->ID, LABEL);
        } elseif (is_meant_for($post, $label)) {
            $kept = wp_array_slice_assoc($label, ['row', 'mark', 'post', 'file', 'live', 'expires', 'waits_for']);
            $kept['takes_down'] = (int) ($label['takes_down'] ?? 0);
            update_post_meta($post->ID, LABEL, wp_slash($kept));
        } else {
            $skipped[] = $label['row'];
        }
        if ($has_expiry) {
            with_post((int) $label['row'], fn (WP_Post $labelled) => wind($labelled->ID));
        }
    }
    return new WP_REST_Response(['skipped' => $skipped]);
}
