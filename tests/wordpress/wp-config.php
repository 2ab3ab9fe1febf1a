<?php
/** One copy of WordPress serves every test site. TEST_SITE is the folder of the one that is asked for. */

define('DB_NAME', trim((string) file_get_contents($_SERVER['TEST_SITE'] . '/database')));
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/mariadb.sock');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
$table_prefix = 'wp_';

// The address follows the Host header, so that a site also works behind the fault proxy.
define('WP_HOME', 'http://' . $_SERVER['HTTP_HOST']);
define('WP_SITEURL', WP_HOME);
define('WP_CONTENT_DIR', $_SERVER['TEST_SITE'] . '/wp-content');
define('WP_DEFAULT_THEME', 'test');

// Allows application passwords over plain HTTP.
define('WP_ENVIRONMENT_TYPE', 'local');
define('DISABLE_WP_CRON', true);
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('AUTOMATIC_UPDATER_DISABLED', true);

require_once ABSPATH . 'wp-settings.php';
