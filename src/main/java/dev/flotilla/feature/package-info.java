/** Optional features. Each feeds the decisions of the pipeline, and costs nothing when unused. */
@NullMarked
package dev.flotilla.feature;

import org.jspecify.annotations.NullMarked;
