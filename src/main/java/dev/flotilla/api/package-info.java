/**
 * Karmada's wire types, keys and names. As on the wire, an absent text or collection reads as empty and is omitted
 * when written; only absent objects, enums and optional numbers are null. May touch nothing else of Flotilla.
 */
@NullMarked
package dev.flotilla.api;

import org.jspecify.annotations.NullMarked;
