/** The autoscaling kinds. */
@NullMarked
package dev.flotilla.api.autoscaling;

import org.jspecify.annotations.NullMarked;
