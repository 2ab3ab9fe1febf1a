<?php

/** WordPress counts a term's posts again at every save. Within a batch of guarded writes, once is enough. */

declare(strict_types=1);

namespace Slotpress;

use WP_REST_Request;

/**
 * @param mixed $result
 * @param mixed $server
 * @return mixed
 */
function defer_counts($result, $server, WP_REST_Request $request)
{
    /** @var mixed $key */
    $key = $request->get_route() === '/batch/v1' ? $request['requests'][0]['headers']['Idempotency-Key'] ?? '' : '';
    if ($key !== '' && is_user_logged_in() && !wp_defer_term_counting()) {
        wp_defer_term_counting(true);
        add_filter('rest_request_after_callbacks', 'Slotpress\count_after_batch', 10, 3);
        // PHP runs this after a fatal error too.
        add_action('shutdown', fn (): bool => wp_defer_term_counting(false), 0);
    }
    return $result;
}

/**
 * @param mixed $response
 * @param mixed $handler
 * @return mixed
 */
function count_after_batch($response, $handler, WP_REST_Request $request)
{
    if ($request->get_route() === '/batch/v1') {
        wp_defer_term_counting(false);
    }
    return $response;
}
