<?php

/** A post's state and origin, as replies carry them. */

declare(strict_types=1);

namespace Slotpress;

use WP_Post;
use WP_REST_Request;
use WP_REST_Response;

/** The meta key that names the operation which made a post. After a restore, an id alone does not tell. */
const ORIGIN = '_slotpress_origin';

/** The columns of a post that a person can edit. A floating draft's post_date moves by itself. */
const COLUMNS = [
    'post_type', 'post_status', 'post_author', 'post_date_gmt', 'post_name', 'post_title', 'post_content',
    'post_excerpt', 'post_password', 'post_parent', 'menu_order', 'comment_status', 'ping_status',
];

/** @return array<string, array<int, bool>> */
function term_ids(WP_Post $post): array
{
    $ids = [];
    /** @var array<string, \WP_Taxonomy> $taxonomies */
    $taxonomies = get_object_taxonomies($post->post_type, 'objects');
    foreach ($taxonomies as $name => $taxonomy) {
        $terms = $taxonomy->show_in_rest || $name === 'post_format' ? get_the_terms($post, $name) : [];
        if ($terms && is_array($terms)) {
            $ids["terms $name"] = array_fill_keys(array_column($terms, 'term_id'), true);
        }
    }
    return $ids;
}

/** Reads through the same caches as the reply that carries it, so that the two describe one version. */
function state(WP_Post $post): string
{
    $state = [wp_array_slice_assoc(get_object_vars($post), COLUMNS), is_sticky($post->ID)] + term_ids($post);
    $state['order'] = Order::of($post->ID)->id ?? '';
    $registered = get_registered_meta_keys('post', $post->post_type) + get_registered_meta_keys('post');
    $shown = array_keys(array_filter(wp_list_pluck($registered, 'show_in_rest')));
    foreach ([...$shown, '_thumbnail_id', '_wp_page_template', '_wp_attachment_image_alt'] as $name) {
        $state["meta $name"] = get_metadata_raw('post', $post->ID, (string) $name);
    }
    $state['seo'] = array_filter(seo_of($post->ID));
    return digest(array_filter($state));
}

/**
 * Every reply about a post passes here, in whatever form other plugins have left it.
 *
 * @param mixed $response
 * @param mixed $post
 * @param mixed $request
 * @return mixed
 */
function add_state($response, $post = null, $request = null)
{
    $usual = $response instanceof WP_REST_Response && $post instanceof WP_Post && $request instanceof WP_REST_Request;
    /** @var string|list<string> $fields */
    $fields = $usual && $request['context'] === 'edit' ? $request['_fields'] ?? [] : [];
    $members = [
        'slotpress_state' => 'Slotpress\state',
        'slotpress_origin' => fn (WP_Post $post) => get_post_meta($post->ID, ORIGIN, true),
        'slotpress_order' => 'Slotpress\order_report',
    ];
    foreach (array_intersect(array_keys($members), wp_parse_list($fields)) as $field) {
        if ($usual) {
            /** @var array<string, mixed> $data */
            $data = $response->get_data();
            $data[$field] = $members[$field]($post);
            $response->set_data($data);
        }
    }
    return $response;
}

/**
 * A hash that does not depend on the order of keys.
 *
 * @param mixed $value
 */
function digest($value): string
{
    if (is_array($value)) {
        ksort($value, SORT_STRING);
        $value = array_map(fn ($item): string => digest($item), $value);
    }
    return hash('sha256', serialize($value));
}
