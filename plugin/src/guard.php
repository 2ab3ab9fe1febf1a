<?php

/** Runs each keyed write once. */

declare(strict_types=1);

namespace Slotpress;

use WP_Error;
use WP_REST_Request;
use WP_REST_Response;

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
