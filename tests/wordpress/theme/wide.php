<?php
/**
 * Template Name: Wide
 * Template Post Type: post, page
 */

require __DIR__ . '/index.php';
