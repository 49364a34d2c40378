package dev.flotilla.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Custody;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.testing.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class VerdictTest {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
      a member that was never written to  | 0 |                   | true  | NONE
      marks that agree                    | 5 | ours east hub 5   | true  | NONE
      a crash between the two marks       | 6 | ours east hub 5   | true  | NONE
      a member that was rebuilt           | 5 |                   | true  | NONE
      a restored hub                      | 4 | ours east hub 5   | false | RESTORED
      a backup from before any delivery   | 0 | ours east hub 5   | false | RESTORED
      a new hub                           | 0 | old east other 5  | true  | NEW_HUB
      a new hub that has been accepted    | 9 | old east other 5  | true  | NONE
      a member that left its hub empty    | 0 | old east other 5  | false | NONE
      a member that two hubs share        | 0 | old west other 5  | true  | NONE
      a member that joins its hub again   | 0 | old east hub 5    | true  | NONE
      """)
    void holds(String story, long mark, String receipt, boolean allUnknown, Verdict.Hold expected) {
        assertThat(Verdict.of(cluster(mark, null), receipts(receipt), () -> allUnknown)
                        .hold())
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
      a lost Work's copy                    | east |                  |    | false | UNKNOWN
      the same, accepted                    | east |                  | 0  | false | INHERITED
      a copy from after the acceptance      | east |                  | -1 | false | UNKNOWN
      another hub's                         | east | old east other 5 |    | true  | FOREIGN
      another hub's under another name      | west | old west other 5 |    | true  | FOREIGN
      the same, accepted but not asked for  | west | old west other 5 | 1  | false | FOREIGN
      the same, accepted and asked for      | west | old west other 5 | 1  | true  | INHERITED
      our own under an earlier name         | west | old west hub 5   |    | true  | UNKNOWN
      """)
    void titles(
            String story,
            String deliveredAs,
            String receipt,
            Integer acceptedAfter,
            boolean overwrites,
            Verdict.Title expected) {
        Meta copy = Samples.read(Meta.class, "{name: web, creationTimestamp: '" + NOON + "'}")
                .withLabel(Labels.MANAGED, "true")
                .withAnnotation(Annotations.WORK_NAMESPACE, Names.executionNamespace(deliveredAs));
        Cluster cluster = cluster(9, acceptedAfter == null ? null : NOON.plusSeconds(acceptedAfter));

        assertThat(Verdict.of(cluster, receipts(receipt), () -> true).titleTo(copy, overwrites))
                .isEqualTo(expected);
    }

    @Test
    void theReplacedHubFindsItselfBehind() {
        ObjectNode data = receipts("old east other 50").recording(cluster(9, NOON));

        assertThat(Json.parse(data.path("old").asString()).path("mark").asLong())
                .isGreaterThan(50);
    }

    @Test
    void oldSnapshotsGoAndOtherFilesStay(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("before-upgrade.db"), "");
        for (int hour = 0; hour < 3; hour++) {
            Snapshots.file(Files.writeString(folder.resolve("new"), ""), 2, NOON.plusSeconds(3600L * hour));
        }

        assertThat(folder.toFile().list())
                .containsExactlyInAnyOrder("before-upgrade.db", "hub-20300101T130000Z.db", "hub-20300101T140000Z.db");
    }

    private static Cluster cluster(long mark, Instant accepted) {
        Cluster cluster = Samples.read(Cluster.class, "{metadata: {name: east, uid: ours}, spec: {syncMode: Push}}");
        return cluster.withMetadata(
                new Custody(cluster.metadata().uid(), "hub", mark, 0, accepted).writtenOn(cluster.metadata()));
    }

    private static Receipts receipts(String receipt) {
        return new Receipts(Stream.ofNullable(receipt)
                .map(text -> text.split(" ", -1))
                .map(words -> new Receipts.Receipt(words[0], words[1], words[2], Long.parseLong(words[3])))
                .toList());
    }
}
