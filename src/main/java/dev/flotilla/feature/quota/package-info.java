/** FederatedResourceQuota: members' ResourceQuotas, the usage in its status, and its veto on placements. */
@NullMarked
package dev.flotilla.feature.quota;

import org.jspecify.annotations.NullMarked;
