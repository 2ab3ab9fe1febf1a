<?php

/**
 * Plugin Name: slotpress
 * Description: Runs a REST write that carries an Idempotency-Key once, however often it arrives.
 * Requires at least: 6.1
 * Requires PHP: 7.4
 * License: MIT OR Apache-2.0
 *
 * Save as wp-content/mu-plugins/slotpress.php. Optional settings, for wp-config.php:
 *
 *     define('SLOTPRESS_MODE', 'monitor');    // count repeats, stop none
 *     define('SLOTPRESS_RETENTION', 604800);  // seconds to keep a key; at least 86400
 */

declare(strict_types=1);

namespace Slotpress;

use WP_Error;
use WP_Post;
use WP_REST_Posts_Controller;
use WP_REST_Request;
use WP_REST_Response;
use WP_REST_Terms_Controller;

if (!defined('ABSPATH')) {
    exit;
}

const PROTOCOL = 1;

/** The meta key that names the operation which made a post. After a restore, an id alone does not tell. */
const ORIGIN = '_slotpress_origin';

/** The columns of a post that a person can edit. A floating draft's post_date moves by itself. */
const COLUMNS = [
    'post_type', 'post_status', 'post_author', 'post_date_gmt', 'post_name', 'post_title', 'post_content',
    'post_excerpt', 'post_password', 'post_parent', 'menu_order', 'comment_status', 'ping_status',
];

function enforcing(): bool
{
    return !defined('SLOTPRESS_MODE') || constant('SLOTPRESS_MODE') !== 'monitor';
}

function retention(): int
{
    return max(86400, defined('SLOTPRESS_RETENTION') ? (int) constant('SLOTPRESS_RETENTION') : 604800);
}

function refusal(int $status, string $code, string $message): WP_REST_Response
{
    return rest_convert_error_to_response(new WP_Error("slotpress_$code", $message, ['status' => $status]));
}

function in_progress(): WP_REST_Response
{
    return refusal(409, 'in_progress', 'An earlier request is still running. Ask again shortly.');
}

// Storage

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
        $record = $this->read();
        if (($record['state'] ?? 'running') !== 'running') {
            return $decide($record);
        }
        return locked($this->identity, 0, fn (): WP_REST_Response => $decide($this->recover()));
    }

    public function open(string $state, string $fingerprint = '', string $post_type = '', int $target = 0): void
    {
        $sql = "INSERT INTO $this->table (user_id, name, state, fingerprint, post_type, target, expires)
            VALUES ($this->identity, %s, %s, %s, %d, UNIX_TIMESTAMP() + %d)";
        query($sql, $state, $fingerprint, $post_type, $target, retention());
        schedule_sweep();
    }

    /** Notes the post and takes the marker off it, in one statement. */
    public function tie_post(int $id): void
    {
        $posts = db()->posts;
        $sql = "UPDATE $this->table, $posts SET row_id = ID, pinged = REPLACE(pinged, %s, '')
            WHERE $this->where AND ID = %d";
        query($sql, $this->marker, $id);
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
            $this->tie_post($id);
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

// A post's state

/** Reads through the same caches as the reply that carries it, so that the two describe one version. */
function state(WP_Post $post): string
{
    $state = [wp_array_slice_assoc(get_object_vars($post), COLUMNS), is_sticky($post->ID)];
    /** @var array<string, \WP_Taxonomy> $taxonomies */
    $taxonomies = get_object_taxonomies($post->post_type, 'objects');
    foreach ($taxonomies as $name => $taxonomy) {
        $terms = $taxonomy->show_in_rest || $name === 'post_format' ? get_the_terms($post, $name) : [];
        if ($terms && is_array($terms)) {
            $state["terms $name"] = array_fill_keys(array_column($terms, 'term_id'), true);
        }
    }
    $registered = get_registered_meta_keys('post', $post->post_type) + get_registered_meta_keys('post');
    $shown = array_keys(array_filter(wp_list_pluck($registered, 'show_in_rest')));
    foreach ([...$shown, '_thumbnail_id', '_wp_page_template', '_wp_attachment_image_alt'] as $name) {
        $state["meta $name"] = get_metadata_raw('post', $post->ID, (string) $name);
    }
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
    foreach (array_intersect(['slotpress_state', 'slotpress_origin'], wp_parse_list($fields)) as $field) {
        if ($usual) {
            /** @var array<string, mixed> $data */
            $data = $response->get_data();
            $data[$field] = $field === 'slotpress_state' ? state($post) : get_post_meta($post->ID, ORIGIN, true);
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

// The guard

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
     * in its place: an empty one, which fails, or one that does nothing.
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
        $key->tie_post($this->id ?: $this->inserted);
        return 'DO 0';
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

/** A request to create or update a post, a medium or a term; or a probe. */
final class Write
{
    public bool $started = false;
    private WP_REST_Request $request;
    /** @var callable */
    private $callback;
    private string $fingerprint;
    private Row $row;

    private function __construct(WP_REST_Request $request, callable $callback, Row $row)
    {
        $this->request = $request;
        $this->callback = $callback;
        $this->fingerprint = fingerprint($request);
        $this->row = $row;
    }

    /** @param mixed $callback The route's handler. */
    public static function of(WP_REST_Request $request, $callback): ?self
    {
        $keyed = $request->get_header('Idempotency-Key') !== null && is_user_logged_in();
        $row = $keyed ? Row::written_by($request, $callback) : null;
        return $row && is_callable($callback) ? new self($request, $callback, $row) : null;
    }

    /** @param callable(Key): WP_REST_Response $first Answers if the key is free. */
    public function once(callable $first): WP_REST_Response
    {
        $key = Key::parse((string) $this->request->get_header('Idempotency-Key'));
        if (!$key) {
            return invalid_key();
        }
        return $key->settle(fn (array $record) => $record ? $this->repeat($record) : $first($key)) ?? in_progress();
    }

    public function run(Key $key): WP_REST_Response
    {
        $key->open('running', $this->fingerprint, $this->row->post_type, $this->row->id);
        $response = $this->row->post_type && $this->row->id && enforcing() ? $this->update($key) : $this->apply($key);
        $id = (int) ($response->is_error() ? $key->recover()['row_id'] ?? 0 : $response->data['id'] ?? 0);
        if ($id || !$response->is_error()) {
            $body = rest_get_server()->response_to_data($response, false);
            $key->finish($id, (string) wp_json_encode([$body, $response->get_status(), $response->get_headers()]));
        }
        return $response;
    }

    private function update(Key $key): WP_REST_Response
    {
        $expected = $this->request->get_header('Slotpress-Expect');
        $apply = fn (): WP_REST_Response => $this->row->expect($expected) ? $this->apply($key) : state_changed();
        return locked("post {$this->row->id}", 10, $apply) ?? in_progress();
    }

    private function apply(Key $key): WP_REST_Response
    {
        $this->started = true;
        $response = $this->row->watch($key, fn () => rest_ensure_response(($this->callback)($this->request)));
        if ($this->row->overtaken) {
            return state_changed();
        }
        return $response instanceof WP_Error ? rest_convert_error_to_response($response) : $response;
    }

    /** @param array<string, ?string> $record */
    private function repeat(array $record): WP_REST_Response
    {
        if ($record['state'] === 'closed') {
            return refusal(410, 'key_closed', 'This key was closed before it ran.');
        }
        if ($record['fingerprint'] !== $this->fingerprint) {
            return refusal(422, 'key_reused', 'This key was used with another route or body.');
        }
        $response = $record['result'] === null
            ? $this->rebuild((int) $record['row_id'])
            : new WP_REST_Response(...thaw(json_decode($record['result'])));
        $response->header('Idempotent-Replayed', 'true');
        return $response;
    }

    /** The row as it is now, for a request that died before its result was stored. */
    private function rebuild(int $id): WP_REST_Response
    {
        $read = new WP_REST_Request('GET', $this->request->get_route() . ($this->row->id ? '' : "/$id"));
        $read->set_query_params(['context' => 'edit', '_fields' => $this->request['_fields']]);
        $response = rest_do_request($read);
        if ($response->is_error()) {
            return refusal(410, 'row_gone', "This key wrote row $id, which can no longer be read.");
        }
        $response->set_status($this->row->id ? 200 : 201);
        $response->header('Slotpress-Rebuilt', 'true');
        return $response;
    }
}

/** What a request asks for: the same alone as in a batch, whatever it asks of the reply's shape. */
function fingerprint(WP_REST_Request $request): string
{
    $body = (array) $request->get_json_params() + $request->get_body_params();
    $shape = ['rest_route', 'context', '_fields', '_embed', '_envelope', '_locale', '_method', '_wpnonce'];
    /** @var array<string, array{tmp_name: mixed}> $uploads */
    $uploads = $request->get_file_params();
    $files = array_filter(array_column($uploads, 'tmp_name'), fn ($file): bool => is_string($file) && $file !== '');
    return digest([
        strtolower(untrailingslashit($request->get_route())),
        array_diff_key($body + $request->get_query_params(), array_flip($shape)),
        array_map(fn ($file) => hash_file('sha256', (string) $file), $files),
        $body !== [] || $request->is_json_content_type() ? '' : (string) $request->get_body(),
    ]);
}

/**
 * Decoded JSON as the arrays that WordPress expects, with `{}` kept apart from `[]`.
 *
 * @param mixed $value
 * @return mixed
 */
function thaw($value)
{
    $members = $value instanceof \stdClass ? get_object_vars($value) : $value;
    return is_array($members) && $members !== [] ? array_map(fn ($member) => thaw($member), $members) : $value;
}

function invalid_key(): WP_REST_Response
{
    return refusal(400, 'key_invalid', 'A key is 16 to 64 letters, digits, hyphens and underscores.');
}

function state_changed(): WP_REST_Response
{
    return refusal(412, 'state_changed', 'The post is not in the expected state. Nothing was written.');
}

/** @param callable(): WP_REST_Response $work */
function or_unavailable(callable $work): WP_REST_Response
{
    try {
        return $work();
    } catch (Unavailable $error) {
        return refusal(503, 'unavailable', 'The table of keys cannot be used. See the PHP error log.');
    }
}

/**
 * Runs after WordPress's permission check, in place of the route's handler.
 *
 * @param mixed $result
 * @param array<string, mixed> $handler
 * @return mixed
 */
function guard($result, WP_REST_Request $request, string $route, array $handler)
{
    $write = $result === null ? Write::of($request, $handler['callback']) : null;
    if (!$write) {
        return $result;
    }
    $response = or_unavailable(fn () => $write->once([$write, 'run']));
    if (enforcing() || $write->started) {
        return $response;
    }
    if (!in_array($response->data['code'] ?? '', ['slotpress_key_invalid', 'slotpress_unavailable'], true)) {
        db()->query('INSERT INTO ' . db()->options . " (option_name, option_value, autoload)
            VALUES ('slotpress_repeats', 1, 'no') ON DUPLICATE KEY UPDATE option_value = option_value + 1");
    }
    return null;
}

/**
 * WordPress may refuse a repeat of what it once accepted. That would read as "nothing was written".
 *
 * @param mixed $result
 * @param array<string, mixed> $handler
 * @return mixed
 */
function guard_refused($result, array $handler, WP_REST_Request $request)
{
    if (!$result instanceof WP_Error || !enforcing()) {
        return $result;
    }
    $write = Write::of($request, $handler['callback']);
    return $write ? or_unavailable(fn () => $write->once(fn () => rest_convert_error_to_response($result))) : $result;
}

// Routes

function status(): WP_REST_Response
{
    return or_unavailable(function (): WP_REST_Response {
        table();
        $status = ['protocol' => PROTOCOL, 'mode' => enforcing() ? 'enforce' : 'monitor', 'retention' => retention()];
        $count = 'SELECT option_value AS n FROM ' . db()->options . " WHERE option_name = 'slotpress_repeats'";
        return new WP_REST_Response($status + (enforcing() ? [] : ['repeats' => (int) (query($count)['n'] ?? 0)]));
    });
}

function probe(): WP_REST_Response
{
    return new WP_REST_Response(['token' => bin2hex(random_bytes(16))]);
}

/** Looks a key up, or with POST closes it. */
function key_state(WP_REST_Request $request): WP_REST_Response
{
    if (!enforcing()) {
        return refusal(409, 'not_enforcing', 'In monitor mode nothing can be promised about a key.');
    }
    return or_unavailable(function () use ($request): WP_REST_Response {
        $key = Key::parse((string) $request->get_url_params()['key']);
        if (!$key) {
            return invalid_key();
        }
        $closing = $request->get_method() === 'POST';
        $report = function (array $record) use ($key, $closing): WP_REST_Response {
            if (!$record && $closing) {
                $key->open('closed');
                $record = ['state' => 'closed'];
            }
            $id = isset($record['row_id']) ? (int) $record['row_id'] : null;
            return new WP_REST_Response(['state' => $record['state'] ?? 'unseen', 'id' => $id]);
        };
        // Looking at an unseen key takes no lock, which would turn its first request away.
        return !$closing && !$key->read() ? $report([]) : $key->settle($report) ?? $report(['state' => 'running']);
    });
}

function register(): void
{
    $routes = [
        '/status' => ['GET', 'status'],
        '/probe' => ['POST', 'probe'],
        '/keys/(?P<key>[^/]+)' => ['GET', 'key_state'],
        '/keys/(?P<key>[^/]+)/close' => ['POST', 'key_state'],
    ];
    foreach ($routes as $route => [$method, $callback]) {
        register_rest_route('slotpress/v1', $route, [
            'methods' => $method,
            'callback' => "Slotpress\\$callback",
            'permission_callback' => fn (): bool => current_user_can('edit_posts'),
            'allow_batch' => ['v1' => true],
        ]);
    }
    foreach (array_keys(get_post_types(['show_in_rest' => true])) as $type) {
        add_filter("rest_prepare_$type", 'Slotpress\add_state', 10, 3);
    }
}

add_action('rest_api_init', 'Slotpress\register');
add_action('slotpress_sweep', 'Slotpress\schedule_sweep');
add_filter('rest_dispatch_request', 'Slotpress\guard', PHP_INT_MAX, 4);
add_filter('rest_request_after_callbacks', 'Slotpress\guard_refused', PHP_INT_MIN, 3);
add_filter('wpmu_drop_tables', fn (array $tables): array => $tables + ['slotpress' => db()->prefix . 'slotpress_keys']);
