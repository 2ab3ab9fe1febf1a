<?php

/** The life of a key. */

declare(strict_types=1);

namespace Slotpress;

use WP_REST_Response;

/** One user's idempotency key. Its record is "running", "done" or "closed"; an unseen key has none. */
final class Key
{
    /** Rides in a post's own INSERT or UPDATE, so that the post names its key even if PHP dies next. */
    public string $marker;
    private string $table;
    private string $identity;
    private string $where;

    private function __construct(int $user, string $name)
    {
        $this->marker = "\nslotpress:" . md5("$user/$name");
        $this->table = table();
        $this->identity = "$user, '$name'";
        $this->where = "user_id = $user AND name = '$name'";
    }

    public static function parse(string $text): ?self
    {
        $valid = preg_match('/^("?)([A-Za-z0-9_-]{16,64})\1$/D', $text, $match);
        return $valid ? new self(get_current_user_id(), $match[2]) : null;
    }

    /** @return array<string, ?string> */
    public function read(): array
    {
        return query("SELECT * FROM $this->table WHERE $this->where");
    }

    /**
     * Passes $decide the final record, or none along with the sole right to make it. Null while it is running.
     *
     * @param callable(array<string, ?string>): WP_REST_Response $decide
     */
    public function settle(callable $decide): ?WP_REST_Response
    {
        $response = locked($this->identity, 0, fn (): WP_REST_Response => $decide($this->recover()));
        // The lock may be with another repeat of a request that has finished.
        $record = $response ? [] : $this->read();
        return ($record['state'] ?? 'running') === 'running' ? $response : $decide($record);
    }

    public function open(string $state, string $fingerprint = '', string $post_type = '', int $target = 0): void
    {
        $sql = "INSERT INTO $this->table (user_id, name, state, fingerprint, post_type, target, expires)
            VALUES ($this->identity, %s, %s, %s, %d, UNIX_TIMESTAMP() + %d)";
        query($sql, $state, $fingerprint, $post_type, $target, retention());
        schedule_sweep();
    }

    /** The one statement that notes the post and takes the marker off it. */
    public function tying(int $id): string
    {
        $posts = db()->posts;
        $sql = "UPDATE $this->table, $posts SET row_id = ID, pinged = REPLACE(pinged, %s, '')
            WHERE $this->where AND ID = %d";
        return (string) db()->prepare($sql, $this->marker, $id);
    }

    public function tie_term(int $id): void
    {
        $this->set('row_id = %d', $id);
    }

    public function finish(int $id, string $result): void
    {
        $this->set("state = 'done', row_id = NULLIF(%d, 0), result = NULLIF(%s, '')", $id, $result);
    }

    /**
     * Under the lock, ends a claim that has no result: it is done if it wrote its row, and else forgotten.
     *
     * @return array<string, ?string>
     */
    public function recover(): array
    {
        $record = $this->read();
        if (($record['state'] ?? '') !== 'running') {
            return $record;
        }
        $id = $record['post_type'] ? $this->written_post($record) : $this->written_term((int) $record['row_id']);
        if ($id) {
            $this->finish($id, '');
        } else {
            query("DELETE FROM $this->table WHERE $this->where");
        }
        return $this->read();
    }

    /** @param array<string, ?string> $record */
    private function written_post(array $record): int
    {
        $sql = 'SELECT ID FROM ' . db()->posts . ' WHERE post_type = %s AND %d IN (0, ID) AND LOCATE(%s, pinged)';
        $type = (string) $record['post_type'];
        $id = (int) ($record['row_id'] ?? query($sql, $type, (int) $record['target'], $this->marker)['ID'] ?? 0);
        if ($id) {
            query($this->tying($id));
            clean_post_cache($id);
        }
        return $id;
    }

    /** A term is tied just before the write that completes it, so it may not exist. */
    private function written_term(int $id): int
    {
        $term = query('SELECT taxonomy FROM ' . db()->term_taxonomy . ' WHERE term_id = %d', $id);
        if ($term) {
            clean_term_cache($id, (string) $term['taxonomy']);
        }
        return $term ? $id : 0;
    }

    /** @param int|string ...$values */
    private function set(string $columns, ...$values): void
    {
        query("UPDATE $this->table SET $columns WHERE $this->where", ...$values);
    }
}
