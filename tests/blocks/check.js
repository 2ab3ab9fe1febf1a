// Opens rendered Markdown in one release of Gutenberg. usage: node check.js FOLDER RENDERER SUITE
'use strict';

const { execFileSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join, resolve } = require('node:path');

/**
 * @typedef {{name: string, markdown: string, shown: string | null}} Example
 * @typedef {{blockName: string | null, attrs: object | null, innerHTML: string, innerBlocks: Stored[]}} Stored
 * @typedef {{name: string, isValid: boolean, innerBlocks: Opened[]}} Opened
 */

const [folder, renderer, suite] = process.argv.slice(2);
const load = createRequire(resolve(folder, 'package.json'));

/**
 * The editor's packages expect a browser, and complain at length on the console.
 * @returns {Window}
 */
function pretendToBeABrowser() {
  const { JSDOM, VirtualConsole } = load('jsdom');
  const { window } = new JSDOM('', { url: 'https://example.com/', pretendToBeVisual: true, virtualConsole: new VirtualConsole() });
  const nothing = () => {};
  window.matchMedia = () => ({ addListener: nothing, addEventListener: nothing });
  const missing = Object.getOwnPropertyNames(window).filter((name) => !(name in globalThis));
  missing.forEach((name) => Reflect.set(globalThis, name, window[name]));
  ['log', 'info', 'warn', 'error', 'groupCollapsed'].forEach((name) => Reflect.set(console, name, nothing));
  return window;
}

const browser = pretendToBeABrowser();
const editor = load('@wordpress/blocks');
const storage = load('@wordpress/block-serialization-default-parser');
load('@wordpress/block-library').registerCoreBlocks();
// Markup that is valid only as an older format does not count.
for (const type of editor.getBlockTypes()) delete type.deprecated;

/**
 * @param {'blocks' | 'mathml' | 'canonical'} name
 * @param {string[]} inputs
 * @returns {string[]}
 */
function call(name, inputs) {
  return JSON.parse(execFileSync(renderer, [name], { input: JSON.stringify(inputs), encoding: 'utf8', maxBuffer: 1e8 }));
}

/**
 * The examples in one of pulldown-cmark's generated test files.
 * @param {string} file
 * @returns {Example[]}
 */
function examplesIn(file) {
  const pattern = /fn (\w+)\(\) \{\s*let original = r##"(.*?)"##;\s*let expected = r##"(.*?)"##;/gs;
  const found = [...readFileSync(join(suite, file), 'utf8').matchAll(pattern)];
  if (found.length === 0) throw new Error(`no examples in ${file}`);
  return found.map(([, name, markdown, shown]) => ({ name, markdown, shown }));
}

/**
 * Blocks whose markup is not what the editor itself would write for their attributes.
 * @param {Stored} block
 * @returns {string[]}
 */
function misspelled({ blockName: name, attrs, innerHTML, innerBlocks }) {
  const html = innerHTML.trim();
  const type = name && editor.getBlockType(name);
  if (!type) return name || html ? [`${name ?? 'text outside a block'} is not a core block`] : [];
  const attributes = editor.getBlockAttributes(type, html, attrs);
  const [isOwn] = editor.validateBlock({ name, attributes, innerBlocks: [], originalContent: html }, type);
  const own = isOwn || name === 'core/html' ? [] : [`${name} needs repair`];
  return own.concat(innerBlocks.flatMap(misspelled));
}

/**
 * @param {Opened} block
 * @returns {string[]}
 */
function invalid({ name, isValid, innerBlocks }) {
  return (isValid ? [] : [`${name} is invalid`]).concat(innerBlocks.flatMap(invalid));
}

/**
 * @param {string} html
 * @returns {string[]} the characters that a reader sees, without blank space
 */
function characters(html) {
  const holder = browser.document.createElement('div');
  holder.innerHTML = html;
  return [...(holder.textContent ?? '').replace(/\s/g, '')];
}

/**
 * More may show than the specification says, since unknown tags are text here.
 * @param {string} expected
 * @param {string} actual
 * @returns {boolean}
 */
function losesText(expected, actual) {
  const wanted = characters(expected);
  return characters(actual).reduce((next, character) => next + Number(character === wanted[next]), 0) < wanted.length;
}

const examples = [
  { name: 'sample.md', markdown: readFileSync(join(__dirname, 'sample.md'), 'utf8'), shown: null },
  ...['spec.rs', 'gfm_table.rs', 'gfm_strikethrough.rs', 'gfm_tasklist.rs'].flatMap(examplesIn),
  // Any name starts a callout here, as in Obsidian, and is shown as its title.
  ...examplesIn('blockquotes_tags.rs').map((example) => ({ ...example, shown: example.shown && example.shown.replace('[!Hello]', 'Hello') })),
  // These differ in their text by design, but are as odd as Markdown gets.
  ...['footnotes.rs', 'math.rs', 'table.rs', 'regression.rs'].flatMap(examplesIn).map((example) => ({ ...example, shown: null })),
];
const rendered = call('blocks', examples.map(({ markdown }) => markdown));
const withFormulas = examples.filter(({ markdown }) => markdown.includes('$'));
rendered.push(...call('mathml', withFormulas.map(({ markdown }) => markdown)));
examples.push(...withFormulas.map(({ name, markdown }) => ({ name: `${name} as MathML`, markdown, shown: null })));
const opened = rendered.map((markup) => editor.parse(markup));
const sent = call('canonical', rendered);
const saved = call('canonical', opened.map((blocks) => editor.serialize(blocks)));

const failures = examples.flatMap(({ name, shown }, index) => {
  const faults = [...storage.parse(rendered[index]).flatMap(misspelled), ...opened[index].flatMap(invalid)];
  if (shown !== null && losesText(shown, rendered[index])) faults.push('text is lost');
  if (sent[index] !== saved[index]) faults.push(`saving it untouched looks like an edit:\n${saved[index]}`);
  return faults.length > 0 ? [`${name}: ${faults.join('; ')}\n  rendered as:\n${sent[index]}\n\n`] : [];
});
const summary = `${folder}: ${examples.length} examples, ${failures.length} failed\n`;
// The editor's timers would keep the process alive.
process.stdout.write(failures.join('') + summary, () => process.exit(Number(failures.length > 0)));
