<?php

/** The replies with which a request is turned down. */

declare(strict_types=1);

namespace Slotpress;

use WP_Error;
use WP_REST_Response;

function refusal(int $status, string $code, string $message): WP_REST_Response
{
    return rest_convert_error_to_response(new WP_Error("slotpress_$code", $message, ['status' => $status]));
}

function in_progress(): WP_REST_Response
{
    return refusal(409, 'in_progress', 'An earlier request is still running. Ask again shortly.');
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
