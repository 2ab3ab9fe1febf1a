<?php

/** When the plugin next has something to do. A request learns that from the options, which it has loaded anyway. */

declare(strict_types=1);

namespace Slotpress;

use WP_REST_Response;

/** An autoloaded option: the earliest time of all, or 0. */
const ALARM = 'slotpress_alarm';
/** Meta: a post's earliest time. */
const DUE = '_slotpress_due';

/** Unlike get_option(), this makes no query for an option that is missing. */
function is_ringing(): bool
{
    $alarm = (int) (wp_load_alloptions()[ALARM] ?? 0);
    return $alarm > 0 && $alarm <= time();
}

/** Notes when a post is next due, by its order, its label and its news. */
function note_due(int $id): bool
{
    $order = Order::of($id);
    $times = array_filter([
        $order && $order->state === 'waiting' ? max(1, $order->at) : 0,
        expiry($id),
        get_post_meta($id, NEWS) ? 1 : 0,
    ]);
    return $times ? (bool) update_post_meta($id, DUE, (string) min($times)) : delete_post_meta($id, DUE);
}

function wind(int $id): void
{
    if (note_due($id)) {
        set_alarm();
    }
}

/** Past the caches, and one request at a time, so that no older answer is stored last. */
function set_alarm(): void
{
    or_unavailable(fn () => locked('alarm', 10, function (): WP_REST_Response {
        $sql = 'SELECT MIN(CAST(meta_value AS SIGNED)) AS due FROM ' . db()->postmeta . ' WHERE meta_key = %s';
        $due = (int) (query($sql, DUE)['due'] ?? 0);
        query('INSERT INTO ' . db()->options . " (option_name, option_value, autoload) VALUES (%s, %d, 'yes')
            ON DUPLICATE KEY UPDATE option_value = %d, autoload = 'yes'", ALARM, $due, $due);
        wp_cache_delete('alloptions', 'options');
        return new WP_REST_Response();
    }) ?? in_progress());
}

/** @return list<int> Earliest first, read afresh. */
function due_posts(): array
{
    $sql = 'SELECT post_id FROM ' . db()->postmeta . " WHERE meta_key = '" . DUE . "'
        AND CAST(meta_value AS SIGNED) <= " . time() . ' ORDER BY CAST(meta_value AS SIGNED), post_id';
    $ids = array_values(array_unique(array_map('intval', db()->get_col($sql))));
    foreach ($ids as $id) {
        forget_post($id);
    }
    return $ids;
}

/** Drops what this request knows of a post. Unlike clean_post_cache(), it tells no other plugin. */
function forget_post(int $id): void
{
    wp_cache_delete($id, 'posts');
    wp_cache_delete($id, 'post_meta');
}
