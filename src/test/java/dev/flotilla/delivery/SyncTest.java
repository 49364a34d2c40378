package dev.flotilla.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.recovery.Verdict;
import dev.flotilla.testing.Samples;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class SyncTest {
    private static final Interpreter INTERPRETER = new BuiltinInterpreter();

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a missing copy is made                   | absent  | false | abort     | Create
        but not while dispatch is suspended      | absent  | true  | abort     | Idle
        a copy as we left it is only observed    | written | false | abort     | Observe
        one that has drifted is put back         | drifted | false | abort     | Update
        but not while dispatch is suspended      | drifted | true  | abort     | Observe
        a member's own object is not touched     | theirs  | false | abort     | Refuse
        unless the policy says so                | theirs  | false | overwrite | Update
        and dispatch is not suspended            | theirs  | true  | overwrite | Idle
        what this hub left behind is taken again | left    | false | abort     | Update
        what a user had preserved is not         | kept    | false | abort     | Refuse
        """)
    void decidesOnOneManifest(String rule, String state, boolean suspended, String conflicts, String expected) {
        Work fresh = work(suspended, conflicts, "");
        ObjectNode copy = MemberObjects.desired(new WorkItem(fresh, 0));
        Work work = work(suspended, conflicts, new WorkItem(fresh, 0).fingerprint(copy, INTERPRETER));
        Unstructured written = Unstructured.of(copy);
        Unstructured observed = switch (state) {
            case "written" -> written;
            case "drifted" -> Unstructured.of(copy.deepCopy().set("data", Json.object()));
            case "theirs" -> Unstructured.of(Samples.configMap("shop", "x", "local"));
            case "left" -> written.withMetadata(MemberObjects.released(work, written.metadata(), Fate.Spared.IN_USE));
            case "kept" ->
                written.withMetadata(MemberObjects.released(work, written.metadata(), Fate.Spared.PRESERVED));
            default -> null;
        };

        assertThat(Sync.decide(new WorkItem(work, 0), observed, null, found -> Verdict.Title.UNKNOWN, INTERPRETER)
                        .getClass()
                        .getSimpleName())
                .isEqualTo(expected);
    }

    private static Work work(boolean suspended, String conflicts, String fingerprint) {
        return Samples.read(Work.class, """
                metadata: {namespace: karmada-es-east, name: w, labels: {work.karmada.io/permanent-id: id}}
                spec:
                  suspendDispatching: %s
                  workload:
                    manifests:
                      - apiVersion: v1
                        kind: ConfigMap
                        metadata: {namespace: shop, name: x, annotations: {work.karmada.io/conflict-resolution: %s}}
                        data: {value: right}
                status: {manifestStatuses: [{identifier: {ordinal: 0, name: x}, fingerprint: '%s'}]}
                """, suspended, conflicts, fingerprint);
    }
}
