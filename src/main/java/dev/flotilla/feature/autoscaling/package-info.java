/** Leaves a workload's replicas to the autoscalers in its member clusters, and keeps its template in step. */
@NullMarked
package dev.flotilla.feature.autoscaling;

import org.jspecify.annotations.NullMarked;
