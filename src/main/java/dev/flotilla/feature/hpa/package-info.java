/** FederatedHPA: scales a template by the metrics of its pods in all members. */
@NullMarked
package dev.flotilla.feature.hpa;

import org.jspecify.annotations.NullMarked;
