<?php

/**
 * Fires WordPress's hooks for what the plugin has published or taken down.
 *
 * That waits until the page has been sent, so that a hook which is slow, or dies, costs no visitor their page.
 */

declare(strict_types=1);

namespace Slotpress;

use WP_Post;

/** Meta: "ID OLD NEW", for each change of status whose hooks are still to fire. */
const NEWS = '_slotpress_news';

/** If PHP dies in one post's hooks, the next request goes on with the other posts. */
function announce(): void
{
    flush();
    // As in wp-cron.php: the web server holds the reply back until PHP says that it is whole.
    $finishers = array_filter(['fastcgi_finish_request', 'litespeed_finish_request'], 'function_exists');
    array_map('call_user_func', $finishers);
    // As under WP-Cron: the hooks must not take this for a save by whoever is visiting.
    $visitor = get_current_user_id();
    wp_set_current_user(0);
    shielded(function (): void {
        $oldest = 'SELECT * FROM ' . db()->postmeta . ' WHERE meta_key = %s ORDER BY meta_id LIMIT 1';
        while ($news = query($oldest, NEWS)) {
            $id = (int) $news['post_id'];
            [$about, $old, $new] = explode(' ', (string) $news['meta_value']) + ['', '', ''];
            if (claim_news((int) $news['meta_id'], $id) && (int) $about === $id) {
                shielded(fn () => fire_hooks($id, $old, $new));
            }
        }
    });
    wp_set_current_user($visitor);
}

/** Only one request deletes the row, so the hooks fire once. */
function claim_news(int $meta_id, int $id): bool
{
    query('DELETE FROM ' . db()->postmeta . ' WHERE meta_id = %d', $meta_id);
    $is_ours = db()->rows_affected === 1;
    with_post($id, fn (WP_Post $post) => wind($post->ID));
    return $is_ours;
}

/** The hooks of wp_publish_post(), in its order. */
function fire_hooks(int $id, string $old, string $new): void
{
    $post = get_post($id);
    if (!$post instanceof WP_Post || $post->post_status !== $new) {
        return;
    }
    $before = clone $post;
    $before->post_status = $old;
    wp_transition_post_status($new, $old, $post);
    foreach (["edit_post_$post->post_type", 'edit_post'] as $hook) {
        do_action($hook, $id, $post);
    }
    foreach (["save_post_$post->post_type", 'save_post', 'wp_insert_post'] as $hook) {
        do_action($hook, $id, $post, true);
    }
    wp_after_insert_post($post, true, $before);
}
