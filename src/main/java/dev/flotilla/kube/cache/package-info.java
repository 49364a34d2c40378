/** Informers and their registry, indexes, and writes that the cache takes in. */
@NullMarked
package dev.flotilla.kube.cache;

import org.jspecify.annotations.NullMarked;
