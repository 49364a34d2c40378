/** CronFederatedHPA: scales templates at set times. */
@NullMarked
package dev.flotilla.feature.cron;

import org.jspecify.annotations.NullMarked;
