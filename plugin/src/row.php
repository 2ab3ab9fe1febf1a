<?php

/** Ties a row to its key, inside WordPress's own write. */

declare(strict_types=1);

namespace Slotpress;

use WP_Error;
use WP_Post;
use WP_REST_Posts_Controller;
use WP_REST_Request;
use WP_REST_Response;
use WP_REST_Terms_Controller;

/** The post or term that a request creates or updates. */
final class Row
{
    /** Empty for a term. */
    public string $post_type = '';
    /** 0 for a create. */
    public int $id = 0;
    /** Someone saved the post between the comparison of its state and the write, which was therefore not made. */
    public bool $overtaken = false;
    private string $taxonomy = '';
    /** The SQL condition that detects such a save. */
    private string $unchanged = '';
    private bool $written = false;
    /** For a new post: the operation to stamp it with, until that is done. */
    private string $origin = '';
    private int $inserted = 0;

    /**
     * Null for a route that is not guarded. A probe's row is one that nothing writes.
     *
     * @param mixed $callback
     */
    public static function written_by(WP_REST_Request $request, $callback): ?self
    {
        $row = new self();
        [$controller, $method] = is_array($callback) ? $callback : [null, null];
        if (!in_array($method, ['create_item', 'update_item'], true)) {
            return $callback === 'Slotpress\probe' ? $row : null;
        }
        $row->id = $method === 'update_item' ? (int) $request['id'] : 0;
        $row->origin = $row->id ? '' : trim((string) $request->get_header('Idempotency-Key'), '"');
        if ($controller instanceof WP_REST_Posts_Controller) {
            $row->post_type = (string) $controller->get_item_schema()['title'];
        } elseif ($controller instanceof WP_REST_Terms_Controller) {
            $title = (string) $controller->get_item_schema()['title'];
            $row->taxonomy = $title === 'tag' ? 'post_tag' : $title;
        }
        return $row->post_type || $row->taxonomy ? $row : null;
    }

    /** Reads the post afresh and says whether it is in $state. If so, it is written only as long as it stays so. */
    public function expect(?string $state): bool
    {
        if ($state !== null) {
            $hash = "SHA2(CONCAT_WS('|', post_modified, " . implode(', ', COLUMNS) . '), 256)';
            $now = query("SELECT $hash AS hash FROM " . db()->posts . ' WHERE ID = %d', $this->id);
            $this->unchanged = " AND $hash = '" . ($now['hash'] ?? '') . "'";
        }
        // The permission check cached the post before the lock was ours, and an update rewrites the whole row.
        clean_post_cache($this->id);
        wp_cache_set_terms_last_changed();
        $post = get_post($this->id);
        // One query for all taxonomies.
        update_object_term_cache([$this->id], $this->post_type);
        return $state === null || ($post instanceof WP_Post && state($post) === trim($state, '"'));
    }

    /**
     * Runs WordPress's handler, and ties the row to $key as it is written.
     *
     * @param callable(): (WP_REST_Response|WP_Error) $handler
     * @return WP_REST_Response|WP_Error
     */
    public function watch(Key $key, callable $handler)
    {
        $mark = function (array $data, array $post) use ($key): array {
            if (!$this->written && $data['post_type'] === $this->post_type && (int) ($post['ID'] ?? 0) === $this->id) {
                $data['pinged'] = (string) $data['pinged'] . $key->marker;
            }
            return $data;
        };
        $write = fn (?string $sql): string => $this->post_type
            ? $this->write_post($key, (string) $sql)
            : $this->write_term($key, (string) $sql);
        $stamp = function (int $id): void {
            if ($this->origin !== '' && $id === $this->inserted) {
                add_post_meta($id, ORIGIN, wp_slash($this->origin));
                $this->origin = '';
            }
        };
        $filters = [
            'wp_insert_post_data' => $mark,
            'wp_insert_attachment_data' => $mark,
            'query' => $write,
            "save_post_$this->post_type" => $stamp,
        ];
        foreach ($filters as $hook => $filter) {
            add_filter($hook, $filter, PHP_INT_MAX, 2);
        }
        try {
            return $handler();
        } finally {
            foreach ($filters as $hook => $filter) {
                remove_filter($hook, $filter, PHP_INT_MAX);
            }
        }
    }

    /**
     * WordPress has no hook right after its write, so the marked statement runs here. WordPress gets another
     * in its place: an empty one, which fails, or the one that ties the row to its key.
     */
    private function write_post(Key $key, string $sql): string
    {
        $start = ($this->id ? 'UPDATE `' : 'INSERT INTO `') . db()->posts . '`';
        if ($this->written || strpos($sql, $start) !== 0 || strpos($sql, trim($key->marker)) === false) {
            return $sql;
        }
        $this->written = true;
        $rows = db()->query($sql . $this->unchanged);
        if (!$rows) {
            $this->overtaken = $rows === 0 && $this->unchanged !== '';
            return '';
        }
        $this->inserted = $this->id ? 0 : db()->insert_id;
        return $key->tying($this->id ?: $this->inserted);
    }

    /** A new term has its id before the statement that makes it visible, so it needs no marker. */
    private function write_term(Key $key, string $sql): string
    {
        $taxonomy = preg_quote($this->taxonomy, '/');
        $pattern = $this->id
            ? '/^UPDATE `' . db()->terms . "` .* WHERE `term_id` = '?($this->id)'?$/s"
            : '/^INSERT INTO `' . db()->term_taxonomy . "` \(.*?\) VALUES \('?(\d+)'?, '$taxonomy'/";
        if (!$this->written && preg_match($pattern, $sql, $match)) {
            $this->written = true;
            $key->tie_term((int) $match[1]);
        }
        return $sql;
    }
}
