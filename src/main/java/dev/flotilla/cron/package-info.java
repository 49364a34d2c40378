/** CronFederatedHPA: scales templates at set times. */
@NullMarked
package dev.flotilla.cron;

import org.jspecify.annotations.NullMarked;
