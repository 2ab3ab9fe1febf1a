<?php

/**
 * An order to publish a draft at its date, provided that it is still as it was handed over.
 *
 * The post stays a draft until then, so nothing but this plugin publishes it.
 */

declare(strict_types=1);

namespace Slotpress;

use WP_Error;
use WP_Post;
use WP_REST_Request;
use WP_Taxonomy;

const ORDER = '_slotpress_order';
/** The post's modified time at the last save that the plugin saw. It may have missed a withdrawal otherwise. */
const WITNESSED = '_slotpress_witnessed';

const ORDER_SCHEMA = [
    'type' => 'object',
    'required' => ['status'],
    'properties' => [
        'status' => ['type' => 'string', 'enum' => ['publish', 'private']],
        'reviews_terms' => ['type' => 'boolean'],
        'after' => ['type' => 'array', 'items' => ['type' => 'integer']],
        'terms' => [
            'type' => 'array',
            'items' => [
                'type' => 'object',
                'required' => ['taxonomy', 'parent', 'path'],
                'properties' => [
                    'taxonomy' => ['type' => 'string'],
                    'parent' => ['type' => 'integer'],
                    'path' => ['type' => 'array', 'minItems' => 1, 'items' => ['type' => 'string']],
                ],
            ],
        ],
    ],
];

/** What a reader takes a post to be. An editor's change to anything else may go live with it. */
const REVIEWED = [
    'post_type', 'post_author', 'post_date_gmt', 'post_name', 'post_title', 'post_content', 'post_excerpt',
    'post_parent',
];

final class Order
{
    public int $row = 0;
    /** The key of the write that gave it. */
    public string $id = '';
    /** Then "done", or "void" if the plugin has declined it. */
    public string $state = 'waiting';
    public int $at = 0;
    public string $status = 'publish';
    public bool $reviews_terms = false;
    /** @var list<int> The posts whose addresses it gives away. */
    public array $after = [];
    /** @var list<array{taxonomy: string, parent: int, path: list<string>}> */
    public array $terms = [];
    /** @var list<int> The categories that were asked for by id, to tell those from WordPress's default. */
    public array $categories = [];
    public string $seal = '';
    public bool $has_password = false;
    /** @var list<list<int>> Once done: the ids along each path of $terms. */
    public array $made = [];
    public string $link = '';

    public static function of(int $id): ?self
    {
        /** @var array<string, mixed> $stored */
        $stored = own_meta($id, get_post_meta($id, ORDER, true));
        return $stored ? self::from($stored) : null;
    }

    /** @param array<string, mixed> $members */
    public static function from(array $members): self
    {
        $order = new self();
        foreach (array_intersect_key($members, get_object_vars($order)) as $name => $_) {
            $order->$name = $members[$name]; // @mago-expect analysis:string-member-selector
        }
        return $order;
    }

    public function save(): void
    {
        update_post_meta($this->row, ORDER, wp_slash(get_object_vars($this)));
    }

    public function seal_of(WP_Post $post): string
    {
        $terms = $this->reviews_terms ? term_ids($post) : [];
        // Any save gives the default category to a post that has none.
        unset($terms['terms category'][(int) get_option('default_category')]);
        $image = (int) get_post_meta($post->ID, '_thumbnail_id', true);
        return digest([wp_array_slice_assoc(get_object_vars($post), REVIEWED), $image, array_filter($terms)]);
    }

    public function stands(WP_Post $post): bool
    {
        return $this->state === 'waiting'
            && $post->post_status === 'draft'
            && (!$this->has_password || $post->post_password !== '')
            && get_post_meta($post->ID, WITNESSED, true) === $post->post_modified_gmt
            && $this->seal === $this->seal_of($post);
    }
}

/** Whether the post is handed over, and neither published nor withdrawn since. */
function is_handed_over(int $id): bool
{
    $order = Order::of($id);
    return $order && $order->state !== 'done';
}

function taxonomy_named(string $name, string $post_type): ?WP_Taxonomy
{
    /** @var array<string, WP_Taxonomy> $all */
    $all = get_object_taxonomies($post_type, 'objects');
    $by_base = array_filter($all, fn (WP_Taxonomy $taxonomy): bool => $taxonomy->rest_base === $name);
    return $all[$name] ?? array_values($by_base)[0] ?? null;
}

/**
 * A write that asks for `future` with an order saves a draft. WordPress has checked the right to publish by now.
 *
 * @param mixed $changes
 * @return mixed
 */
function admit_order($changes, WP_REST_Request $request)
{
    if (!$changes instanceof \stdClass || $request['slotpress_order'] === null) {
        return $changes;
    }
    $is_valid = rest_validate_value_from_schema($request['slotpress_order'], ORDER_SCHEMA) === true;
    if (!$is_valid || $request['status'] !== 'future' || !$request['id'] || !$request['date_gmt']) {
        $why = 'An order is for an existing post, with a status of future and a date_gmt. See its schema.';
        return new WP_Error('rest_invalid_field', $why, ['status' => 400]);
    }
    foreach (order_in($request)->terms as $term) {
        $taxonomy = taxonomy_named($term['taxonomy'], (string) get_post_type((int) $request['id']));
        // These are the rights that the route of terms asks for.
        $right = $taxonomy ? ($taxonomy->hierarchical ? $taxonomy->cap->edit_terms : $taxonomy->cap->assign_terms) : '';
        if (!$taxonomy || !current_user_can((string) $right)) {
            return new WP_Error('rest_cannot_create', 'You may not create these terms.', ['status' => 403]);
        }
    }
    $changes->post_status = 'draft';
    return $changes;
}

function order_in(WP_REST_Request $request): Order
{
    /** @var array<string, mixed> $given */
    $given = rest_sanitize_value_from_schema($request['slotpress_order'], ORDER_SCHEMA);
    return Order::from(array_intersect_key($given, ORDER_SCHEMA['properties']));
}

/**
 * Seals the very version that the reply shows. A write that asks for a draft withdraws an order.
 *
 * @param mixed $post A taxonomy with a post type's name shares this hook.
 */
function take_order($post, WP_REST_Request $request): void
{
    if (!$post instanceof WP_Post) {
        return;
    }
    if ($request['slotpress_order'] === null) {
        if ($request['status'] === 'draft' && $request['id'] !== null) {
            withdraw_order($post->ID);
        }
        return;
    }
    /** @var list<int> $categories */
    $categories = $request['categories'] ?? [];
    $order = order_in($request);
    $order->row = $post->ID;
    $order->id = trim((string) $request->get_header('Idempotency-Key'), '"');
    $order->at = (int) strtotime("$post->post_date_gmt UTC");
    $order->categories = $categories;
    $order->has_password = $post->post_password !== '';
    $order->seal = $order->seal_of($post);
    update_post_meta($post->ID, WITNESSED, $post->post_modified_gmt);
    delete_post_meta($post->ID, EXPIRED);
    $order->save();
    wind($post->ID);
}

function withdraw_order(int $id): void
{
    if (is_handed_over($id)) {
        delete_post_meta($id, ORDER);
        delete_post_meta($id, WITNESSED);
        wind($id);
    }
}

/**
 * The editor's main button reads "Schedule" on a draft with a date ahead. Pressing it must not get a change
 * past the seal by way of WP-Cron.
 *
 * @param array<string, mixed> $data
 * @param array<string, mixed> $post
 * @return array<string, mixed>
 */
function keep_off_cron(array $data, array $post): array
{
    $is_ours = $data['post_status'] === 'future' && is_handed_over((int) ($post['ID'] ?? 0));
    return $is_ours ? ['post_status' => 'draft'] + $data : $data;
}

/**
 * Sees every save. Whoever gives a post another status has taken it out of the plugin's hands.
 *
 * @param mixed $id
 * @param mixed $after
 * @param mixed $before
 */
function witness($id, $after = null, $before = null): void
{
    if (!$after instanceof WP_Post || !$before instanceof WP_Post) {
        return;
    }
    $id = $after->ID;
    if ($after->post_status !== $before->post_status) {
        if ($after->post_status !== 'draft') {
            withdraw_order($id);
        }
        if (get_post_meta($id, EXPIRED, true)) {
            delete_post_meta($id, EXPIRED);
        }
    } elseif (get_post_meta($id, WITNESSED, true) === $before->post_modified_gmt) {
        update_post_meta($id, WITNESSED, $after->post_modified_gmt);
    }
}

/**
 * What replies say of a post's order and expiry.
 *
 * @return array<string, mixed>
 */
function order_report(WP_Post $post): array
{
    $order = Order::of($post->ID);
    $expired = (int) (own_meta($post->ID, get_post_meta($post->ID, EXPIRED, true))['at'] ?? 0);
    $report = $expired ? ['expired' => $expired] : [];
    if (!$order) {
        return ['state' => 'none'] + $report;
    }
    $report += ['id' => $order->id, 'at' => $order->at];
    return $report + ($order->state === 'done'
        ? ['state' => 'done', 'link' => $order->link, 'made' => $order->made]
        : ['state' => $order->stands($post) ? 'waiting' : 'void']);
}
