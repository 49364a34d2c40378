package dev.flotilla.kube.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Feed;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class InformerTest {
    private static final Key KEY = new Key("default", "a");

    private final Informer<Integer> informer = new Informer<>(
            "hub",
            Kinds.WORK,
            true,
            object -> Integer.valueOf(object.path("value").asString()));
    private final Feed feed = informer.feed();

    /** Each step names its object as uid@version. A list is list@version, then its object, if any, after "=". */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        our write is read at once                 | wrote:x@5                                  | 5    | 5
        its echo is not announced again           | wrote:x@5 changed:x@5                      | 5    | 5
        an older event does not undo it           | wrote:x@5 changed:x@4                      | 5    | 5
        a late reply does not undo a newer event  | changed:x@6 wrote:x@5                      | 6    | 6
        a late reply does not revive the deleted  | changed:x@5 deleted:x@6 wrote:x@5          |      | 5 gone
        an older event does not revive ours       | changed:x@4 removed:x@4 changed:x@5        |      | 4 gone
        a predecessor's deletion spares the heir  | changed:x@4 wrote:y@7 deleted:x@6          | 7    | 4 7
        deleting a predecessor spares the heir    | changed:y@7 removed:x@4                    | 7    | 7
        the heir of one that we deleted is seen   | changed:x@4 removed:x@4 changed:y@7        | 7    | 4 gone 7
        an older list does not drop our create    | wrote:x@5 list:@4                          | 5    | 5
        an older list does not undo our update    | wrote:x@5 list:x@4                         | 5    | 5
        an older list does not revive ours        | changed:x@4 removed:x@4 list:x@4           |      | 4 gone
        a newer list finds a missed deletion      | wrote:x@5 list:@6                          |      | 5 gone
        a list from a restored store is believed  | changed:x@9 list:x@3                       | 3    | 9 3
        the pages of a failed list count for none | page:x@4 failed:@0 list:@6                 |      |
        """)
    void readsItsOwnWrites(String rule, String steps, Integer cached, String announced) {
        var heard = new ArrayList<String>();
        informer.onChange(change -> heard.add(Objects.toString(change.after(), "gone")));
        feed.listed(1);
        for (String step : steps.split(" ", -1)) {
            String[] parts = step.split("[:@]", -1);
            int version = Integer.parseInt(parts[2]);
            ObjectNode object = object(KEY, parts[1], version, parts[2]);
            switch (parts[0]) {
                case "wrote" -> informer.written(object);
                case "removed" -> informer.deletedByUs(KEY, parts[1]);
                case "changed" -> feed.changed(object);
                case "deleted" -> feed.deleted(object);
                case "page" -> feed.page(List.of(object));
                case "failed" -> feed.failed("cut off");
                default -> {
                    feed.page(parts[1].isEmpty() ? List.of() : List.of(object));
                    feed.listed(version);
                }
            }
        }
        assertThat(informer.find(KEY)).isEqualTo(Optional.ofNullable(cached));
        assertThat(String.join(" ", heard)).isEqualTo(Objects.toString(announced, ""));
    }

    @Test
    void isSyncedOnlyOnceTheListHasBeenDelivered() {
        var syncedWhenHeard = new ArrayList<Boolean>();
        informer.onChange(change -> syncedWhenHeard.add(informer.synced()));
        feed.failed("connection refused");
        feed.page(List.of(object(KEY, "x", 2, "2")));
        assertThatThrownBy(() -> informer.find(KEY)).isInstanceOf(NotReadyException.class);
        assertThatThrownBy(informer::all).isInstanceOf(NotReadyException.class);
        feed.listed(2);
        assertThat(syncedWhenHeard).containsExactly(false);
        assertThat(informer.all()).containsExactly(2);
    }

    @Test
    void indexesAreCurrentBeforeAnyListenerRuns() {
        var order = new ArrayList<String>();
        informer.onChange(change -> order.add("listener"));
        informer.indexWith(change -> order.add("index"));
        feed.changed(object(KEY, "x", 2, "2"));
        assertThat(order).containsExactly("index", "listener");
    }

    @Test
    void aMalformedObjectAffectsItselfAloneAndIsNotTakenForAbsent() {
        var bad = new Key("default", "bad");
        feed.page(List.of(object(bad, "b", 2, "hunter2"), object(KEY, "x", 3, "3")));
        feed.listed(3);
        assertThat(informer.find(KEY)).contains(3);
        assertThatThrownBy(() -> informer.find(bad)).isInstanceOf(NotReadyException.class);
        assertThat(informer.state().lastError()).contains("default/bad").doesNotContain("hunter2");

        feed.changed(object(bad, "b", 4, "4"));
        assertThat(informer.find(bad)).contains(4);
        assertThat(informer.state().lastError()).isNull();
    }

    @Test
    void anObjectThatTurnsMalformedKeepsItsLastGoodVersionThroughAList() {
        feed.changed(object(KEY, "x", 2, "2"));
        feed.changed(object(KEY, "x", 3, "garbage"));
        feed.page(List.of(object(KEY, "x", 3, "garbage")));
        feed.listed(3);
        assertThat(informer.find(KEY)).contains(2);
    }

    private static ObjectNode object(Key key, String uid, int version, String value) {
        return Json.object()
                .put("value", value)
                .set("metadata", Json.tree(key).put("uid", uid).put("resourceVersion", Integer.toString(version)));
    }
}
