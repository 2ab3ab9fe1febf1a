<?php
/** Registers the meta keys that the stand-in has too. */

declare(strict_types=1);

add_theme_support('post-thumbnails');

add_action('init', function (): void {
    foreach (['subtitle' => 'string', 'rating' => 'integer', 'featured' => 'boolean'] as $key => $type) {
        foreach (['post', 'page'] as $post_type) {
            register_post_meta($post_type, $key, ['type' => $type, 'single' => true, 'show_in_rest' => true]);
        }
    }
});
