<?php

/** Work that WordPress repeats for every write, and that a batch of guarded writes needs once or not at all. */

declare(strict_types=1);

namespace Slotpress;

use WP_Post;
use WP_REST_Request;

final class Batch
{
    private const ROUTE = '/batch/v1';
    private const COUNTER = '_update_term_count_on_transition_post_status';

    /** @var array<int, string> The type of each post whose terms are to be counted again. */
    private array $saved = [];
    private bool $is_over = false;

    /**
     * @param mixed $result
     * @param mixed $server
     * @return mixed
     */
    public static function begin($result, $server, WP_REST_Request $request)
    {
        /** @var array<array{path?: mixed, headers?: array<string, mixed>}> $items */
        $items = $request->get_route() === self::ROUTE && is_array($request['requests']) ? $request['requests'] : [];
        if (isset($items[0]['headers']['Idempotency-Key']) && is_user_logged_in() && !wp_defer_term_counting()) {
            $paths = array_filter(array_column(array_slice($items, 0, 100), 'path'), 'is_string');
            preg_match_all('~^[^?\n]*/(\d+)(?:\?|$)~m', implode("\n", $paths), $ids);
            _prime_post_caches(array_map('intval', $ids[1]), false, false);
            (new self())->hook_in();
        }
        return $result;
    }

    private function hook_in(): void
    {
        wp_defer_term_counting(true);
        if (remove_action('transition_post_status', self::COUNTER)) {
            add_action('transition_post_status', [$this, 'note_saved'], 10, 3);
        }
        // This checks every right again for each item, to fill in a header.
        remove_filter('rest_post_dispatch', 'rest_send_allow_header');
        add_filter('rest_request_after_callbacks', [$this, 'end_with_route'], 10, 3);
        // PHP runs this after a fatal error too.
        add_action('shutdown', [$this, 'end'], 0);
    }

    /**
     * @param mixed $new
     * @param mixed $old
     * @param mixed $post
     */
    public function note_saved($new, $old, $post): void
    {
        $this->saved += $post instanceof WP_Post ? [$post->ID => $post->post_type] : [];
    }

    /**
     * @param mixed $response
     * @param mixed $handler
     * @return mixed
     */
    public function end_with_route($response, $handler, WP_REST_Request $request)
    {
        if ($request->get_route() === self::ROUTE) {
            $this->end();
        }
        return $response;
    }

    /** Counts each term once. */
    public function end(): void
    {
        if ($this->is_over) {
            return;
        }
        $this->is_over = true;
        if (remove_action('transition_post_status', [$this, 'note_saved'])) {
            add_action('transition_post_status', self::COUNTER, 10, 3);
        }
        /** @var list<string> $taxonomies */
        $taxonomies = array_merge([], ...array_map('get_object_taxonomies', array_values(array_unique($this->saved))));
        foreach (array_unique($taxonomies) as $taxonomy) {
            /** @var list<int>|\WP_Error $terms */
            $terms = wp_get_object_terms(array_keys($this->saved), $taxonomy, ['fields' => 'tt_ids']);
            wp_update_term_count(is_array($terms) ? $terms : [], $taxonomy);
        }
        wp_defer_term_counting(false);
    }
}
