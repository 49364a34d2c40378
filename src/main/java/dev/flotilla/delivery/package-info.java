/** From a Work to the objects in its member: applying, retaining, reverting drift, deleting and reflecting status. */
@NullMarked
package dev.flotilla.delivery;

import org.jspecify.annotations.NullMarked;
