<?php

/** What wp-config.php can set. */

declare(strict_types=1);

namespace Slotpress;

const PROTOCOL = 1;

function enforcing(): bool
{
    return !defined('SLOTPRESS_MODE') || constant('SLOTPRESS_MODE') !== 'monitor';
}

function retention(): int
{
    return max(86400, defined('SLOTPRESS_RETENTION') ? (int) constant('SLOTPRESS_RETENTION') : 604800);
}
