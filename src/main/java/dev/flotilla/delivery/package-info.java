/**
 * From a Work to the objects in its member: applying, retaining, reverting drift, deleting and reporting. It reads no
 * binding or template, so that a member's agent can run alone.
 */
@NullMarked
package dev.flotilla.delivery;

import org.jspecify.annotations.NullMarked;
