<?php

/** The database: statements, locks and the table of keys. */

declare(strict_types=1);

namespace Slotpress;

use WP_REST_Response;

/** The database failed, so nothing is known about the key. */
final class Unavailable extends \RuntimeException
{
}

function db(): \wpdb
{
    /** @var \wpdb */
    return $GLOBALS['wpdb'];
}

/**
 * Runs a statement and returns its first row. A failure must never read as "no such key".
 *
 * @param int|string ...$values
 * @return array<string, ?string>
 */
function query(string $sql, ...$values): array
{
    if (db()->query($values ? (string) db()->prepare($sql, $values) : $sql) === false) {
        throw new Unavailable();
    }
    /** @var array<string, ?string> */
    return (array) (db()->last_result[0] ?? []);
}

/**
 * Calls $work under a lock, or returns null if another request keeps it for $patience seconds.
 * The lock ends with its database connection, so it needs no timeout that a slow request could outlive.
 *
 * @param callable(): WP_REST_Response $work
 */
function locked(string $name, int $patience, callable $work): ?WP_REST_Response
{
    $lock = 'slotpress:' . md5((string) constant('DB_NAME') . '/' . db()->prefix . "/$name");
    // A request that reconnected would carry on without its lock, so it must end instead.
    $retries = (int) db()->__get('reconnect_retries');
    db()->__set('reconnect_retries', 0);
    try {
        return query('SELECT GET_LOCK(%s, %d) AS won', $lock, $patience)['won'] ? $work() : null;
    } finally {
        db()->__set('reconnect_retries', $retries);
        db()->query("DO RELEASE_LOCK('$lock')");
    }
}

/** This site's table of keys. Its first use in a request creates it or clears out what has expired. */
function table(): string
{
    /** @var array<string, bool> $ready */
    static $ready = [];
    $table = db()->prefix . 'slotpress_keys';
    if (!array_key_exists($table, $ready)) {
        $quiet = db()->suppress_errors();
        $oldest = db()->get_var("SELECT COALESCE(MIN(expires), UNIX_TIMESTAMP() + 1) - UNIX_TIMESTAMP() FROM $table");
        db()->suppress_errors($quiet);
        if ($oldest === null) {
            query("CREATE TABLE IF NOT EXISTS $table (
                user_id BIGINT UNSIGNED NOT NULL, name VARBINARY(64) NOT NULL, state VARCHAR(7) NOT NULL,
                fingerprint CHAR(64), post_type VARCHAR(20), target BIGINT UNSIGNED, row_id BIGINT UNSIGNED,
                result LONGTEXT, expires BIGINT NOT NULL, PRIMARY KEY (user_id, name), KEY (expires))");
        } elseif ((int) $oldest < 0) {
            db()->query("DELETE FROM $table WHERE expires < UNIX_TIMESTAMP()");
        }
        $ready[$table] = true;
    }
    return $table;
}

/** WP-Cron clears out a site that gets no more keys, and stops when none is left. */
function schedule_sweep(): void
{
    if (!wp_next_scheduled('slotpress_sweep') && query('SELECT 1 FROM ' . table() . ' LIMIT 1') !== []) {
        wp_schedule_single_event(time() + 3600, 'slotpress_sweep');
    }
}
