/** The REST API. It translates, and decides nothing. */
@NullMarked
package dev.flotilla.admin.rest;

import org.jspecify.annotations.NullMarked;
