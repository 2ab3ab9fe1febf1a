<?php

/** Tells people in wp-admin which posts are managed in git. */

declare(strict_types=1);

namespace Slotpress;

use WP_Post;

/** The row's own status comes first: it is current, while $planned is as old as the last write. */
function timing(WP_Post $post, int $planned): string
{
    $format = (string) get_option('date_format') . ' ' . (string) get_option('time_format') . ' T';
    $date = (string) wp_date($format, (int) get_post_timestamp($post));
    if (in_array($post->post_status, ['publish', 'private'], true)) {
        return ($post->post_status === 'private' ? 'Private' : 'Live') . ", dated $date";
    }
    if ($post->post_status === 'future') {
        return "Goes live on $date";
    }
    if (!$planned || $post->post_status === 'trash') {
        return 'Not set to go live';
    }
    return ($planned > time() ? 'Goes live on ' : 'Not live, but was due on ') . (string) wp_date($format, $planned);
}

/**
 * @param array<string, string> $columns
 * @return array<string, string>
 */
function add_column(array $columns, string $post_type = 'page'): array
{
    $reachable = in_array($post_type, get_post_types(['show_in_rest' => true]), true);
    return $reachable ? $columns + ['slotpress' => 'Git'] : $columns;
}

/** @param int|string $id */
function print_cell(string $column, $id): void
{
    $post = $column === 'slotpress' ? get_post((int) $id) : null;
    $source = $post instanceof WP_Post ? source($post) : null;
    if ($post instanceof WP_Post && $source) {
        printf(
            '<strong>Managed in git</strong><br>%s<br><code style="overflow-wrap: anywhere">%s</code>',
            esc_html(timing($post, $source['live'])),
            literal($source['file'])
        );
    }
}

/** Unlike esc_html, this shows an `&amp;` in a file's name as it is. */
function literal(string $text): string
{
    return htmlspecialchars($text, ENT_QUOTES | ENT_SUBSTITUTE, 'UTF-8');
}

/** Plain text about the post that is being edited, or none. */
function notice(): string
{
    $post = get_post();
    $source = $post instanceof WP_Post && current_user_can('edit_post', $post->ID) ? source($post) : null;
    if (!$post instanceof WP_Post || !$source) {
        return '';
    }
    return "This post is managed in git, in the file {$source['file']}. " . timing($post, $source['live'])
        . '. Changes made here are not reviewed, and can hold up publishing until they are taken into git.';
}

function print_classic_notice(): void
{
    $notice = notice();
    if ($notice !== '') {
        printf('<div class="notice notice-info inline" id="slotpress-notice"><p>%s</p></div>', literal($notice));
    }
}

function add_block_notice(): void
{
    $notice = notice();
    if ($notice !== '') {
        $text = (string) wp_json_encode($notice, JSON_HEX_TAG | JSON_HEX_AMP);
        wp_enqueue_script('wp-notices');
        wp_add_inline_script('wp-notices', "wp.data.dispatch('core/notices').createInfoNotice($text);");
    }
}
