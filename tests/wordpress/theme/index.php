<?php
/** Shows a visitor the title and body of each post, and nothing else. */

while (have_posts()) {
    the_post();
    the_title('<h1>', '</h1>');
    the_content();
}
