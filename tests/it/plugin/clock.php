<?php

/** Stops the plugin's clock, and no other, at the start of a year. The test fills that in. */

declare(strict_types=1);

namespace Slotpress;

function time(): int
{
    return (int) strtotime('YEAR-01-01 UTC');
}
