package dev.flotilla.kube.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Feed;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.Steps;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class InformerTest {
    private static final Key KEY = new Key("default", "a");
    private final ApiException broken = new ApiException(0, "", "cut off");

    private final WorkQueue<Key> queue = new Steps().dispatcher.queue("writer", (key, run) -> {});
    private final Run run = new Run(queue, KEY, Lane.STATUS);
    private final List<Unreadable> setAside = new ArrayList<>();
    private final Informer<Integer> informer = new Informer<>(
            "hub",
            Kinds.WORK,
            true,
            object -> Integer.valueOf(object.path("value").asString()),
            setAside::add);
    private final Feed feed = informer.feed();

    /** Each step names its object as uid@version. A list is asked for by "ask", and its own version follows a slash. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            our write is read at once                 | wrote:x@5                                  | 5 | 5
            its echo is not announced again           | wrote:x@5 changed:x@5                      | 5 | 5
            an older event does not undo it           | wrote:x@5 changed:x@4                      | 5 | 5
            a late reply does not undo a newer event  | changed:x@6 wrote:x@5                      | 6 | 6
            a late reply does not revive the deleted  | changed:x@5 deleted:x@6 wrote:x@5          |   | 5 gone
            an older event does not revive ours       | changed:x@4 removed:x@4 changed:x@5        |   | 4 gone
            a predecessor's deletion spares the heir  | changed:x@4 wrote:y@7 deleted:x@6          | 7 | 4 7
            deleting a predecessor spares the heir    | changed:y@7 removed:x@4                    | 7 | 7
            the heir of one that we deleted is seen   | changed:x@4 removed:x@4 changed:y@7        | 7 | 4 gone 7
            an older list does not drop our create    | ask wrote:x@5 list:@0/4                    | 5 | 5
            an older list does not undo our update    | ask wrote:x@5 list:x@4/4                   | 5 | 5
            an older list does not revive ours        | changed:x@4 ask removed:x@4 list:x@4/4     |   | 4 gone
            a newer list finds a missed deletion      | ask wrote:x@5 list:@0/6                    |   | 5 gone
            a list announces only differences         | changed:x@4 ask list:x@4/9                 | 4 | 4
            a list from a restored store is believed  | changed:x@9 ask list:x@3/3                 | 3 | 9 3
            also once the store has passed our version | changed:x@9 ask list:x@3/20               | 3 | 9 3
            also over our own writes                  | wrote:x@9 ask list:@0/3                    |   | 9 gone
            and our own deletions                     | changed:x@4 removed:x@4 ask list:x@4/900   | 4 | 4 gone 4
            the watch of a restored store is followed | changed:x@9 ask list:x@3/3 changed:x@4     | 4 | 9 3 4
            the pages of a failed list count for none | ask page:x@4 failed ask list:@0/6          |   |
            """)
    void readsItsOwnWrites(String rule, String steps, Integer cached, String announced) {
        var heard = new ArrayList<String>();
        informer.onChange(change -> heard.add(Objects.toString(change.after(), "gone")));
        list(1);
        for (String step : steps.split(" ", -1)) {
            String[] parts = (step + ":@0").split("[:@/]", -1);
            ObjectNode object = object(KEY, parts[1], Integer.parseInt(parts[2]), parts[2]);
            switch (parts[0]) {
                case "wrote" -> informer.write(KEY, run, () -> object);
                case "removed" -> informer.delete(KEY, parts[1], run, Optional::empty);
                case "changed" -> feed.changed(object);
                case "deleted" -> feed.deleted(object);
                case "ask" -> feed.listing();
                case "page" -> feed.item(object).run();
                case "failed" -> feed.failed(broken);
                default -> {
                    if (!parts[1].isEmpty()) {
                        feed.item(object).run();
                    }
                    feed.listed(Integer.parseInt(parts[3]));
                }
            }
        }
        assertThat(informer.find(KEY)).isEqualTo(Optional.ofNullable(cached));
        assertThat(String.join(" ", heard)).isEqualTo(Objects.toString(announced, ""));
    }

    @Test
    void aVersionThatARestoredStoreGivesOutAgainIsStillNews() {
        list(4, object(KEY, "x", 4, "1"));
        list(4, object(KEY, "x", 4, "2"));
        assertThat(informer.find(KEY)).contains(2);
    }

    @Test
    void nothingIsVouchedForFromABrokenWatchUntilAListHasConfirmedIt() {
        list(4, object(KEY, "x", 4, "1"));
        feed.watching();
        assertThat(informer.follows(KEY, 1)).isTrue();

        feed.failed(broken);
        assertThat(informer.follows(KEY, 1)).isFalse();

        list(4, object(KEY, "x", 4, "2"));
        feed.watching();
        assertThat(informer.follows(KEY, 1)).isFalse();
        assertThat(informer.follows(KEY, 2)).isTrue();
    }

    @Test
    void ourOwnWriteIsKnownAsSuchEvenIfTheWatchIsFirst() {
        var heard = new ArrayList<String>();
        informer.onChange(change ->
                heard.add(change.after() + (change.writtenBy(queue, KEY) ? " ours " : " theirs ") + change.lane()));
        list(1);
        informer.write(KEY, run, () -> {
            feed.changed(object(KEY, "x", 5, "5"));
            feed.changed(object(KEY, "x", 6, "6"));
            return object(KEY, "x", 5, "5");
        });
        assertThatThrownBy(() -> informer.write(KEY, run, () -> {
                    feed.changed(object(KEY, "x", 7, "7"));
                    throw broken;
                }))
                .isSameAs(broken);
        assertThat(heard).containsExactly("5 ours STATUS", "6 theirs USER", "7 theirs USER");
    }

    @Test
    void aNewLeadersCacheIsCaughtUpOnceItHasListedOrSeenItsOwnWrite() {
        list(1);
        informer.beginTerm(false);
        assertThatThrownBy(informer::requireCaughtUp).isInstanceOf(NotReadyException.class);
        list(2);
        assertThatCode(informer::requireCaughtUp).doesNotThrowAnyException();
        informer.beginTerm(true);
        informer.write(KEY, run, () -> object(KEY, "x", 5, "5"));
        assertThatThrownBy(informer::requireCaughtUp).isInstanceOf(NotReadyException.class);
        feed.changed(object(KEY, "x", 5, "5"));
        assertThatCode(informer::requireCaughtUp).doesNotThrowAnyException();
    }

    @Test
    void isSyncedOnlyOnceTheListHasBeenDelivered() {
        var syncedWhenHeard = new ArrayList<Boolean>();
        informer.onChange(change -> syncedWhenHeard.add(informer.synced()));
        feed.failed(broken);
        feed.listing();
        feed.item(object(KEY, "x", 2, "2")).run();
        assertThatThrownBy(() -> informer.find(KEY)).isInstanceOf(NotReadyException.class);
        assertThatThrownBy(informer::readable).isInstanceOf(NotReadyException.class);
        feed.listed(2);
        assertThat(syncedWhenHeard).containsExactly(false);
        assertThat(informer.readable()).containsExactly(2);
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
        list(3, object(bad, "b", 2, "hunter2"), object(KEY, "x", 3, "3"));
        assertThat(informer.find(KEY)).contains(3);
        assertThatThrownBy(() -> informer.find(bad)).isInstanceOf(NotReadyException.class);
        assertThat(informer.unreadable()).hasSize(1).isEqualTo(setAside);
        assertThat(informer.state().lastError()).contains("default/bad").doesNotContain("hunter2");
        feed.changed(object(bad, "b", 4, "4"));
        assertThat(informer.find(bad)).contains(4);
        assertThat(informer.state().lastError()).isNull();
    }

    @Test
    void anObjectThatTurnsMalformedIsNeitherAbsentNorAsItWas() {
        list(2, object(KEY, "x", 2, "2"));
        feed.changed(object(KEY, "x", 3, "garbage"));
        list(3, object(KEY, "x", 3, "garbage"));
        assertThat(informer.peek(KEY)).contains(2);
        assertThatThrownBy(() -> informer.find(KEY)).hasMessageContaining("malformed");
    }

    @ParameterizedTest
    @CsvSource({"1000, true", "1001, false", "10000, false"})
    void anObjectIsReadUpToTheStatedDepth(int depth, boolean read) {
        ObjectNode object = object(KEY, "x", 2, "2");
        ObjectNode inner = object;
        for (int level = 1; level < depth; level++) {
            inner = inner.putObject("down");
        }
        list(2, object);
        assertThat(informer.peek(KEY).isPresent()).isEqualTo(read);
        assertThat(setAside)
                .hasSize(read ? 0 : 1)
                .allMatch(odd -> odd.problem().endsWith("more than 1000 levels deep"));
    }

    private void list(long version, ObjectNode... objects) {
        feed.listing();
        Stream.of(objects).forEach(object -> feed.item(object).run());
        feed.listed(version);
    }

    private static ObjectNode object(Key key, String uid, int version, String value) {
        return Json.object()
                .put("value", value)
                .set("metadata", Json.tree(key).put("uid", uid).put("resourceVersion", Integer.toString(version)));
    }
}
