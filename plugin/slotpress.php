<?php

/**
 * Plugin Name: slotpress
 * Description: Runs each of slotpress's writes once, publishes on time, and shows which posts are managed in git.
 * Requires at least: 6.1
 * Requires PHP: 7.4
 * License: MIT OR Apache-2.0
 * Update URI: false
 *
 * `slotpress plugin` prints this as one file, for wp-content/mu-plugins/slotpress.php, and with `--zip` as an
 * ordinary plugin. Optional settings, for wp-config.php:
 *
 *     define('SLOTPRESS_MODE', 'monitor');    // count repeats, stop none
 *     define('SLOTPRESS_RETENTION', 604800);  // seconds to keep a key; at least 86400
 */

declare(strict_types=1);

namespace Slotpress;

// A must-use copy loads first, and then an ordinary one stands aside.
if (!defined('ABSPATH') || defined('Slotpress\PROTOCOL')) {
    return;
}

require __DIR__ . '/src/settings.php';
require __DIR__ . '/src/refusals.php';
require __DIR__ . '/src/storage.php';
require __DIR__ . '/src/key.php';
require __DIR__ . '/src/seo.php';
require __DIR__ . '/src/state.php';
require __DIR__ . '/src/row.php';
require __DIR__ . '/src/guard.php';
require __DIR__ . '/src/routes.php';
require __DIR__ . '/src/labels.php';
require __DIR__ . '/src/order.php';
require __DIR__ . '/src/alarm.php';
require __DIR__ . '/src/release.php';
require __DIR__ . '/src/news.php';
require __DIR__ . '/src/batch.php';
require __DIR__ . '/src/admin.php';

add_action('rest_api_init', 'Slotpress\register');
add_action('rest_api_init', 'Slotpress\register_seo');
add_action('slotpress_sweep', 'Slotpress\schedule_sweep');
add_filter('rest_dispatch_request', 'Slotpress\guard', PHP_INT_MAX, 4);
add_filter('rest_request_after_callbacks', 'Slotpress\guard_refused', PHP_INT_MIN, 3);
add_filter('wpmu_drop_tables', fn (array $tables): array => $tables + ['slotpress' => db()->prefix . 'slotpress_keys']);
add_filter('rest_pre_dispatch', 'Slotpress\Batch::begin', 10, 3);

add_action('wp_loaded', 'Slotpress\keep_time', PHP_INT_MIN);
add_action('post_updated', 'Slotpress\witness', 10, 3);
add_filter('wp_insert_post_data', 'Slotpress\keep_off_cron', 10, 2);

add_filter('manage_posts_columns', 'Slotpress\add_column', 10, 2);
add_filter('manage_pages_columns', 'Slotpress\add_column');
add_action('manage_posts_custom_column', 'Slotpress\print_cell', 10, 2);
add_action('manage_pages_custom_column', 'Slotpress\print_cell', 10, 2);
add_action('edit_form_top', 'Slotpress\print_classic_notice');
add_action('enqueue_block_editor_assets', 'Slotpress\add_block_notice');
