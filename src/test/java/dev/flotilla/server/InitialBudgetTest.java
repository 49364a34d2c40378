package dev.flotilla.server;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import dev.flotilla.testing.Samples;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;

class InitialBudgetTest {
    private final MemoryServer hub = new MemoryServer(new ObjectStore("hub", InstantSource.fixed(Samples.NOW)));

    @Test
    void aNewHubGetsOneEvenAfterACrashAndNeverASecond() {
        new InitialBudget(hub, true).noteIfOwed();
        install();

        start(true);
        assertThat(hub.list(Kinds.DELETION_BUDGET, "")).hasSize(1);

        hub.delete(Kinds.DELETION_BUDGET, Key.clusterScoped("default"), "");
        start(true);
        assertThat(hub.list(Kinds.DELETION_BUDGET, "")).isEmpty();
    }

    @Test
    void anUpgradeAddsNone() {
        install();
        start(true);
        assertThat(hub.list(Kinds.DELETION_BUDGET, "")).isEmpty();
    }

    @Test
    void norDoesAStartThatDoesNotAskForOne() {
        start(false);
        assertThat(hub.list(Kinds.DELETION_BUDGET, "")).isEmpty();
    }

    private void start(boolean wanted) {
        var budget = new InitialBudget(hub, wanted);
        budget.noteIfOwed();
        budget.provide();
    }

    private void install() {
        hub.create(
                Kinds.CRD,
                yaml(
                        "metadata: {name: %s, annotations: {%s: a}}",
                        Kinds.WORK.qualifiedName(), Annotations.DEFINITION_DIGEST));
    }
}
