<?php

/** What git last said of a post: where its file is, and when it goes live. */

declare(strict_types=1);

namespace Slotpress;

use WP_Post;
use WP_REST_Request;

/** The underscore keeps it out of the editor's custom fields. It is not registered, so no route shows it. */
const SOURCE = '_slotpress_source';

function keep_source(int $id, WP_REST_Request $request): void
{
    parse_str((string) $request->get_header('Slotpress-Source'), $sent);
    $file = $sent['file'] ?? null;
    $live = $sent['live'] ?? '';
    if (is_string($file) && is_string($live)) {
        $source = ['post' => $id, 'file' => wp_check_invalid_utf8($file), 'live' => (int) $live];
        update_post_meta($id, SOURCE, wp_slash($source));
    }
}

/**
 * Null for a post that is not known to be in git. `live` is a Unix time, or 0.
 *
 * @return ?array{file: string, live: int}
 */
function source(WP_Post $post): ?array
{
    $source = get_post_meta($post->ID, SOURCE, true);
    // A plugin that duplicates a post copies its meta too.
    if (!is_array($source) || ($source['post'] ?? 0) !== $post->ID) {
        return null;
    }
    return ['file' => (string) ($source['file'] ?? ''), 'live' => (int) ($source['live'] ?? 0)];
}
