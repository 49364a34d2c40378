/** Keeps each Cluster's {@code status.remedyActions} as the Remedy objects ask. */
@NullMarked
package dev.flotilla.feature.remedy;

import org.jspecify.annotations.NullMarked;
