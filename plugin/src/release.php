<?php

/** Publishes and takes down what is due, before a request is answered. */

declare(strict_types=1);

namespace Slotpress;

use RuntimeException;
use WP_Error;
use WP_Post;
use WP_REST_Response;

/** Meta: the expiry that the plugin has carried out, until someone gives the post another status. */
const EXPIRED = '_slotpress_expired';
const LIVE = ['publish', 'private'];
/** How many seconds a request waits for another that is publishing. */
const PATIENCE = 15;

/** Whoever arrives meanwhile waits for the lock, and so sees the result. */
function keep_time(): void
{
    if (!is_ringing() || wp_installing()) {
        return;
    }
    // After WordPress has flushed the page, and before the work that other plugins leave for the end.
    add_action('shutdown', 'Slotpress\announce', 2);
    shielded(fn () => locked('time', PATIENCE, function (): WP_REST_Response {
        $due = due_posts();
        foreach (releasable($due) as $id) {
            shielded(fn () => with_post($id, 'Slotpress\release'));
        }
        foreach ($due as $id) {
            shielded(fn () => with_post($id, 'Slotpress\close_off'));
        }
        set_alarm();
        return new WP_REST_Response();
    }));
}

/** Whatever other plugins throw, print or die of in here goes to the log, and not to the visitor. */
function shielded(callable $work): void
{
    $throw = fn (): callable => function (): void {
        throw new RuntimeException('wp_die() was called');
    };
    $filters = ['wp_die_handler', 'wp_die_json_handler', 'wp_die_ajax_handler', 'wp_die_xml_handler'];
    array_map(fn (string $filter) => add_filter($filter, $throw, PHP_INT_MAX), $filters);
    ob_start(fn (): string => '');
    try {
        $work();
    } catch (\Throwable $error) {
        error_log('slotpress, while keeping time: ' . (string) $error);
    } finally {
        ob_end_clean();
        array_map(fn (string $filter) => remove_filter($filter, $throw, PHP_INT_MAX), $filters);
    }
}

/**
 * Takes turns with guarded writes to the post, such as a withdrawal.
 *
 * @param callable(WP_Post): void $work
 */
function with_post(int $id, callable $work): void
{
    locked("post $id", PATIENCE, function () use ($id, $work): WP_REST_Response {
        forget_post($id);
        $post = get_post($id);
        $post instanceof WP_Post ? $work($post) : delete_post_meta($id, DUE);
        return new WP_REST_Response();
    });
}

function due_order(WP_Post $post): ?Order
{
    $order = Order::of($post->ID);
    return $order && $order->state === 'waiting' && $order->at <= time() ? $order : null;
}

function has_been_live(int $id): bool
{
    return in_array(get_post_status($id), LIVE, true) || (Order::of($id)->state ?? '') === 'done';
}

function may_release(WP_Post $post, Order $order): bool
{
    $slug = wp_unique_post_slug($post->post_name, $post->ID, 'publish', $post->post_type, $post->post_parent);
    return $order->stands($post) && $slug === $post->post_name && !is_expiry_due($post->ID);
}

/**
 * Those of the posts that give no hidden post's address away, parents first. Two may link to each other.
 *
 * @param list<int> $ids
 * @return list<int>
 */
function releasable(array $ids): array
{
    [$needs, $depths] = [[], []];
    foreach ($ids as $id) {
        $post = get_post($id);
        $order = $post instanceof WP_Post ? due_order($post) : null;
        if ($post instanceof WP_Post && $order && may_release($post, $order)) {
            $needs[$id] = array_filter($order->after, fn (int $other): bool => !has_been_live($other));
            $depths[] = [count(get_post_ancestors($post)), $order->at, $id];
        }
    }
    do {
        $before = $needs;
        $needs = array_filter($needs, fn (array $others): bool => !array_diff_key(array_flip($others), $before));
    } while (count($needs) < count($before));
    sort($depths);
    return array_values(array_intersect(array_column($depths, 2), array_keys($needs)));
}

function release(WP_Post $post): void
{
    $order = due_order($post);
    $has_parent = !$post->post_parent || in_array(get_post_status($post->post_parent), LIVE, true);
    if (!$order || !$has_parent || !may_release($post, $order)) {
        return;
    }
    // If PHP dies on this post, no later request tries it again.
    $order->state = 'void';
    $order->save();
    give_terms($post, $order);
    set_status($post, $order->status, function (WP_Post $live) use ($order): void {
        [$order->state, $order->link] = ['done', (string) get_permalink($live)];
        $order->save();
    });
}

/** Declines an order that is still waiting past its time, and carries out an expiry. */
function close_off(WP_Post $post): void
{
    $order = due_order($post);
    if ($order) {
        $order->state = 'void';
        $order->save();
    }
    try {
        if (is_expiry_due($post->ID)) {
            $receipt = ['row' => $post->ID, 'at' => expiry($post->ID)];
            update_post_meta($post->ID, LABEL, wp_slash(['takes_down' => 0] + label($post)));
            if (in_array($post->post_status, LIVE, true)) {
                set_status($post, 'draft', fn () => update_post_meta($post->ID, EXPIRED, $receipt));
            }
        }
    } finally {
        note_due($post->ID);
    }
}

function is_expiry_due(int $id): bool
{
    return expiry($id) > 0 && expiry($id) <= time();
}

/** Makes the order's terms, or finds them if another post has made them since, and adds them to the post's. */
function give_terms(WP_Post $post, Order $order): void
{
    $added = [];
    foreach ($order->terms as ['taxonomy' => $name, 'parent' => $id, 'path' => $path]) {
        [$taxonomy, $ids] = [taxonomy_named($name, $post->post_type)->name ?? $name, []];
        foreach ($path as $step) {
            $ids[] = $id = term_called($step, $taxonomy, $id);
        }
        $order->made[] = $ids;
        $added[$taxonomy][] = $id;
    }
    foreach ($added as $taxonomy => $ids) {
        wp_set_object_terms($post->ID, $ids, $taxonomy, true);
    }
    $default = (int) get_option('default_category');
    if (isset($added['category']) && !in_array($default, [...$order->categories, ...$added['category']], true)) {
        wp_remove_object_terms($post->ID, $default, 'category');
    } elseif (is_object_in_taxonomy($post->post_type, 'category') && !get_the_terms($post, 'category')) {
        wp_set_object_terms($post->ID, [$default], 'category');
    }
}

function term_called(string $name, string $taxonomy, int $parent): int
{
    $made = wp_insert_term(addslashes($name), $taxonomy, ['parent' => $parent]);
    $id = (int) ($made instanceof WP_Error ? $made->get_error_data('term_exists') : $made['term_id']);
    if (!$id) {
        throw new RuntimeException("the term $name cannot be made");
    }
    return $id;
}

/**
 * Changes the status alone, so that no save filter touches the text. A release requires that nobody has saved
 * the post since it was read. Nothing delays a take-down.
 *
 * @param callable(WP_Post): mixed $note Records what was done, before other plugins hear of it.
 */
function set_status(WP_Post $post, string $status, callable $note): void
{
    $unchanged = $status === 'draft' ? [] : [...REVIEWED, 'post_password', 'post_modified_gmt'];
    $where = wp_array_slice_assoc(get_object_vars($post), ['ID', 'post_status', ...$unchanged]);
    if (!db()->update(db()->posts, ['post_status' => $status], $where)) {
        return;
    }
    forget_post($post->ID);
    $changed = clone $post;
    $changed->post_status = $status;
    $note($changed);
    add_post_meta($post->ID, NEWS, "$post->ID $post->post_status $status");
    clean_post_cache($post->ID);
    _update_term_count_on_transition_post_status($status, $post->post_status, $changed);
}
