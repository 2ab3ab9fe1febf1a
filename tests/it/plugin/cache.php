<?php

/** An object cache in which posts outlive the request, as they do in Redis or Memcached. */

declare(strict_types=1);

$GLOBALS['wp_object_cache'] = new class extends WP_Object_Cache {
    public function get($key, $group = 'default', $force = false, &$found = null)
    {
        if ($group === 'posts' && is_file($this->file($key))) {
            parent::set($key, unserialize((string) file_get_contents($this->file($key))), $group);
        }
        return parent::get($key, $group, $force, $found);
    }

    public function set($key, $data, $group = 'default', $expire = 0): bool
    {
        if ($group === 'posts') {
            file_put_contents($this->file($key), serialize($data));
        }
        return parent::set($key, $data, $group, $expire);
    }

    public function delete($key, $group = 'default', $deprecated = false): bool
    {
        if ($group === 'posts' && is_file($this->file($key))) {
            unlink($this->file($key));
        }
        return parent::delete($key, $group);
    }

    /** @param int|string $key */
    private function file($key): string
    {
        return WP_CONTENT_DIR . '/cached-' . md5((string) $key);
    }
};
