/** Services across clusters: MultiClusterService, ServiceExport and ServiceImport. */
@NullMarked
package dev.flotilla.feature.services;

import org.jspecify.annotations.NullMarked;
