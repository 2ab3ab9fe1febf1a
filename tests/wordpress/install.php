<?php
/** Installs the WordPress in the folder given, without sample posts, and prints the application passwords. */

declare(strict_types=1);

define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';

/** Replaces WordPress's own, which would send the welcome mail. */
function wp_new_blog_notification(): void
{
}

function application_password(string $login, string $role): string
{
    $user = ['user_login' => $login, 'user_pass' => $login, 'user_email' => "$login@example.com", 'role' => $role];
    $id = username_exists($login) ?: wp_insert_user($user);
    return WP_Application_Passwords::create_new_application_password($id, ['name' => 'tests'])[0];
}

require $argv[1] . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

// The installer would otherwise call whatever listens on port 80, to try out permalinks.
add_filter('pre_http_request', fn (): WP_Error => new WP_Error('offline'));
wp_install('Test site', 'admin', 'admin@example.com', false, '', 'admin');

foreach (['posts', 'postmeta', 'comments', 'term_relationships'] as $table) {
    $wpdb->query("TRUNCATE {$wpdb->$table}");
}
$wpdb->query("UPDATE $wpdb->term_taxonomy SET count = 0");
update_option('wp_page_for_privacy_policy', 0);
update_option('timezone_string', 'America/New_York');
update_option('permalink_structure', '/%postname%/');
delete_option('rewrite_rules');

echo json_encode([
    'admin' => application_password('admin', 'administrator'),
    'editor' => application_password('editor', 'editor'),
    'author' => application_password('author', 'author'),
]);
