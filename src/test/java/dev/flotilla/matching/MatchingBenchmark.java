package dev.flotilla.matching;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The time to find one template's policy among few and among many. Run it with {@code mvn -Pjmh test-compile}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 5, time = 1)
public class MatchingBenchmark {
    private static final int TEMPLATES = 50;

    @Param({"50", "50000"})
    public int policies;

    /** With {@code sharedLabel}, every policy requires one common label and one of its own. */
    @Param({"name", "label", "sharedLabel"})
    public String selectBy;

    private final SelectorIndex<Integer> index = new SelectorIndex<>();
    private final List<ObjectId> templates = new ArrayList<>();
    private final List<Map<String, String>> labels = new ArrayList<>();
    private int next;

    @Setup
    public void fill() {
        for (int number = 0; number < policies; number++) {
            index.put(new Key("shop", "policy-" + number), List.of(selector("web-" + number)), number);
        }
        for (int template = 0; template < TEMPLATES; template++) {
            int number = template * (policies / TEMPLATES);
            templates.add(new ObjectId("apps/v1", "Deployment", "shop", "web-" + number));
            labels.add(Map.of("area", "retail", "name", "web-" + number, "tier", "front"));
            if (!index.matching(templates.get(template), labels.get(template)).equals(List.of(number))) {
                throw new IllegalStateException("each template must match its own policy and no other");
            }
        }
    }

    @Benchmark
    public List<Integer> match() {
        next = (next + 1) % TEMPLATES;
        return index.matching(templates.get(next), labels.get(next));
    }

    private ResourceSelector selector(String name) {
        if (selectBy.equals("name")) {
            return new ResourceSelector("apps/v1", "Deployment", "", name, null);
        }
        Map<String, String> wanted =
                selectBy.equals("label") ? Map.of("name", name) : Map.of("area", "retail", "name", name);
        return new ResourceSelector("apps/v1", "Deployment", "", "", new LabelSelector(wanted, List.of()));
    }
}
