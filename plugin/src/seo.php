<?php

/** Gives each post a member `slotpress_seo`, with four fields of Yoast SEO, Rank Math or SEOPress. */

declare(strict_types=1);

namespace Slotpress;

use WP_Post;

/** By the constant that a plugin defines: its meta key for each field. */
const SEO_KEYS = [
    'WPSEO_VERSION' => [
        'title' => '_yoast_wpseo_title',
        'description' => '_yoast_wpseo_metadesc',
        'canonical' => '_yoast_wpseo_canonical',
        'noindex' => '_yoast_wpseo_meta-robots-noindex',
    ],
    'RANK_MATH_VERSION' => [
        'title' => 'rank_math_title',
        'description' => 'rank_math_description',
        'canonical' => 'rank_math_canonical_url',
        'noindex' => 'rank_math_robots',
    ],
    'SEOPRESS_VERSION' => [
        'title' => '_seopress_titles_title',
        'description' => '_seopress_titles_desc',
        'canonical' => '_seopress_robots_canonical',
        'noindex' => '_seopress_robots_index',
    ],
];

/** What says "do not index" under each key that holds one word. Rank Math's holds a list of rules. */
const NOINDEX_WORDS = ['_yoast_wpseo_meta-robots-noindex' => '1', '_seopress_robots_index' => 'yes'];

/**
 * Empty on a site with none of the three.
 *
 * @return array<string, string>
 */
function seo_keys(): array
{
    foreach (SEO_KEYS as $constant => $keys) {
        if (defined($constant)) {
            return $keys;
        }
    }
    return [];
}

/**
 * A meta value that is text or a list of texts, as a list.
 *
 * @return array<string>
 */
function words_under(int $id, string $key): array
{
    /** @var string|array<mixed>|false $value */
    $value = get_post_meta($id, $key, true);
    return array_filter(is_array($value) ? $value : [$value], 'is_string');
}

/** @return array<string, string|bool> */
function seo_of(int $id): array
{
    $fields = [];
    foreach (seo_keys() as $field => $key) {
        $values = words_under($id, $key);
        $fields[$field] = $field === 'noindex'
            ? in_array(NOINDEX_WORDS[$key] ?? 'noindex', $values, true)
            : implode('', $values);
    }
    return $fields;
}

/** These fields decide what search engines show, so they are for those who may publish. */
function may_use_seo(int $id): bool
{
    return current_user_can('edit_post', $id) && current_user_can('publish_post', $id);
}

/**
 * The meta value for `noindex`. Rank Math's other rules stay.
 *
 * @return string|list<string>
 */
function robots(int $id, string $key, bool $noindex)
{
    if (isset(NOINDEX_WORDS[$key])) {
        return $noindex ? NOINDEX_WORDS[$key] : '';
    }
    $others = array_values(array_diff(words_under($id, $key), ['', 'noindex', $noindex ? 'index' : '']));
    return $noindex ? ['noindex', ...$others] : $others;
}

/** @param array<string, string|bool> $fields */
function save_seo(array $fields, WP_Post $post): void
{
    foreach (may_use_seo($post->ID) ? array_intersect_key(seo_keys(), $fields) : [] as $field => $key) {
        $text = (string) $fields[$field];
        // sanitize_text_field() would take the start of Rank Math's `%category%` for an encoded byte.
        $value = $field === 'canonical' ? esc_url_raw($text) : wp_strip_all_tags($text, true);
        $value = $field === 'noindex' ? robots($post->ID, $key, (bool) $text) : $value;
        if ($value === '' || $value === []) {
            delete_post_meta($post->ID, $key);
        } else {
            update_post_meta($post->ID, $key, wp_slash($value));
        }
    }
}

function register_seo(): void
{
    $text = ['type' => 'string'];
    $fields = ['title' => $text, 'description' => $text, 'canonical' => $text, 'noindex' => ['type' => 'boolean']];
    $types = seo_keys() ? array_keys(get_post_types(['show_in_rest' => true])) : [];
    register_rest_field($types, 'slotpress_seo', [
        'get_callback' => function (array $post): ?array {
            $id = (int) ($post['id'] ?? 0);
            return $id && may_use_seo($id) ? seo_of($id) : null;
        },
        'update_callback' => 'Slotpress\save_seo',
        'schema' => ['type' => ['object', 'null'], 'context' => ['edit'], 'properties' => $fields],
    ]);
}
