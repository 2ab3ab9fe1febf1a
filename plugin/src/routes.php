<?php

/** The routes under /slotpress/v1. */

declare(strict_types=1);

namespace Slotpress;

use WP_REST_Request;
use WP_REST_Response;

function status(): WP_REST_Response
{
    return or_unavailable(function (): WP_REST_Response {
        table();
        $status = ['protocol' => PROTOCOL, 'mode' => enforcing() ? 'enforce' : 'monitor', 'retention' => retention()];
        $status['keeps_time'] = true;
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
        ['GET', '/status', 'status', []],
        ['POST', '/probe', 'probe', []],
        ['GET', '/keys/(?P<key>[^/]+)', 'key_state', []],
        ['POST', '/keys/(?P<key>[^/]+)/close', 'key_state', []],
        ['GET', '/labels', 'list_labels', []],
        ['POST', '/labels', 'set_labels', ['labels' => LABELS_SCHEMA]],
    ];
    foreach ($routes as [$method, $route, $callback, $arguments]) {
        register_rest_route('slotpress/v1', $route, [
            'methods' => $method,
            'callback' => "Slotpress\\$callback",
            'args' => $arguments,
            'permission_callback' => fn (): bool => current_user_can('edit_posts'),
            'allow_batch' => ['v1' => true],
        ]);
    }
    foreach (array_keys(get_post_types(['show_in_rest' => true])) as $type) {
        add_filter("rest_prepare_$type", 'Slotpress\add_state', 10, 3);
        add_filter("rest_pre_insert_$type", 'Slotpress\admit_order', PHP_INT_MAX, 2);
        add_action("rest_after_insert_$type", 'Slotpress\take_order', PHP_INT_MAX, 2);
    }
}
