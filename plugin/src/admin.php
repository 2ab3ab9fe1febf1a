<?php

/** Tells people in wp-admin which posts are managed in git. */

declare(strict_types=1);

namespace Slotpress;

use WP_Post;

function local_time(int $time): string
{
    $format = (string) get_option('date_format') . ' ' . (string) get_option('time_format') . ' T';
    return (string) wp_date($format, $time);
}

/**
 * The row's own status comes first: it is current, while the label is as old as the last run.
 *
 * @param array<array-key, mixed> $label
 */
function timing(WP_Post $post, array $label): string
{
    [$planned, $expires] = [(int) ($label['live'] ?? 0), (int) ($label['expires'] ?? 0)];
    $waits_for = (string) ($label['waits_for'] ?? '');
    $date = local_time((int) get_post_timestamp($post));
    $until = $expires ? ', until ' . local_time($expires) : '';
    if (in_array($post->post_status, ['publish', 'private'], true)) {
        $text = ($post->post_status === 'private' ? 'Private' : 'Live') . ", dated $date$until";
    } elseif ($post->post_status === 'future') {
        $text = "Goes live on $date$until";
    } elseif (order_report($post)['state'] === 'void') {
        $text = "Was to go live on $date, but now waits for git";
    } elseif ($expires && $expires <= time()) {
        $text = 'Expired on ' . local_time($expires);
    } elseif (!$planned || $post->post_status === 'trash') {
        $text = 'Not set to go live';
    } elseif ($planned <= time()) {
        $text = 'Not live, but was due on ' . local_time($planned);
    } else {
        $text = ($waits_for === '' ? 'Goes live on ' : 'Planned for ') . local_time($planned) . $until;
    }
    return $text . (['person' => '. On hold in git', 'approval' => '. Awaits approval in git'][$waits_for] ?? '');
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
    $label = $post instanceof WP_Post ? label($post) : [];
    if ($post instanceof WP_Post && $label !== []) {
        printf(
            '<strong>Managed in git</strong><br>%s<br><code style="overflow-wrap: anywhere">%s</code>',
            esc_html(timing($post, $label)),
            literal((string) ($label['file'] ?? ''))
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
    $label = $post instanceof WP_Post && current_user_can('edit_post', $post->ID) ? label($post) : [];
    if (!$post instanceof WP_Post || !$label) {
        return '';
    }
    return 'This post is managed in git, in the file ' . (string) ($label['file'] ?? '') . '. ' . timing($post, $label)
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
