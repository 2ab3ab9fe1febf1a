<?php

/** Lets a test's request ask, by a header, to die or to wait. */

declare(strict_types=1);

// Die-Before-Write: N kills PHP before the Nth statement that is not a read.
add_filter('rest_pre_dispatch', function (?object $result): ?object {
    $left = (int) ($_SERVER['HTTP_DIE_BEFORE_WRITE'] ?? 0);
    add_filter('query', function (string $sql) use (&$left): string {
        if (!preg_match('/^\s*(SELECT|SHOW)/', $sql) && --$left === 0) {
            posix_kill(posix_getpid(), 9);
        }
        return $sql;
    });
    return $result;
});

// Die-At: HOOK kills PHP there.
add_action($_SERVER['HTTP_DIE_AT'] ?? 'never', fn (): bool => posix_kill(posix_getpid(), 9));

// Wait-At: ACTION notes its connection as the option "waiting", and waits until the test removes this plugin.
add_action($_SERVER['HTTP_WAIT_AT'] ?? 'never', function (): void {
    add_option('waiting', $GLOBALS['wpdb']->get_var('SELECT CONNECTION_ID()'));
    for ($tries = 0; $tries < 3000 && file_exists(__FILE__); $tries++) {
        usleep(10000);
        clearstatcache();
    }
});

// An action just before a post's INSERT, where WordPress has only filters.
add_filter('wp_insert_post_data', function (array $data): array {
    do_action('before_insert');
    return $data;
});
