package dev.flotilla.admin.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.ObjectId;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PendingChangesTest {
    private final PendingChanges changes = new PendingChanges();
    private final ObjectId web = template("web");

    @Test
    void onlyTheFirstDeliveryOfTheLatestVersionCounts() {
        changes.changed(web, "one", 10);
        changes.changed(web, "two", 20);
        assertThat(changes.delivered(web, "one", 30)).isEmpty();
        assertThat(changes.delivered(web, "two", 50)).contains(Duration.ofNanos(30));
        assertThat(changes.delivered(web, "two", 60)).isEmpty();
    }

    @Test
    void aVeryLateDeliveryDoesNotCount() {
        changes.changed(web, "one", 0);
        assertThat(changes.delivered(web, "one", PendingChanges.LONGEST_WAIT.toNanos() + 1))
                .isEmpty();
    }

    @Test
    void theOldestMakeRoom() {
        for (int index = 0; index <= PendingChanges.MOST_CHANGES; index++) {
            changes.changed(template("web-" + index), "one", 0);
        }
        assertThat(changes.delivered(template("web-0"), "one", 1)).isEmpty();
        assertThat(changes.delivered(template("web-1"), "one", 1)).isPresent();
    }

    private static ObjectId template(String name) {
        return new ObjectId("apps/v1", "Deployment", "shop", name);
    }
}
