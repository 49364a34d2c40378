package dev.flotilla.kube.client;

import dev.flotilla.api.core.Gvk;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/**
 * Carries one watch's events past fabric8's own reading, which goes character by character on the I/O thread and
 * garbles one that spans two chunks. It is given a number for each line, and hands that back here to be parsed.
 */
final class WatchLines extends KubernetesSerialization {
    private static final JsonMapper UNUSED = new JsonMapper();

    private final AtomicLong sequence = new AtomicLong();
    private final ConcurrentNavigableMap<Long, byte[]> waiting = new ConcurrentSkipListMap<>();

    private final Gvk kind;

    WatchLines(Gvk kind) {
        super(UNUSED, false);
        this.kind = kind;
    }

    /** For one response, whose chunks may end anywhere. */
    AsyncBody.Consumer<List<ByteBuffer>> feeding(AsyncBody.Consumer<List<ByteBuffer>> watch) {
        var partial = new ByteArrayOutputStream(0);
        return (chunks, body) -> {
            var numbers = new StringBuilder();
            for (ByteBuffer chunk : chunks) {
                byte[] bytes = new byte[chunk.remaining()];
                chunk.get(bytes);
                int start = 0;
                for (int index = 0; index < bytes.length; index++) {
                    if (bytes[index] == '\n') {
                        partial.write(bytes, start, index - start);
                        long number = sequence.incrementAndGet();
                        waiting.put(number, partial.toByteArray());
                        numbers.append(number).append('\n');
                        partial.reset();
                        start = index + 1;
                    }
                }
                partial.write(bytes, start, bytes.length - start);
            }
            watch.consume(List.of(ByteBuffer.wrap(numbers.toString().getBytes(StandardCharsets.US_ASCII))), body);
        };
    }

    /** It never throws: the informer would log the event. */
    @Override
    public <T> T unmarshal(String line, Class<T> type) {
        long number = Long.parseLong(line.trim());
        byte[] event = Objects.requireNonNullElse(waiting.get(number), new byte[0]);
        // Earlier ones that are still here belong to a response that the watch has given up.
        waiting.headMap(number, true).clear();
        return type.cast(Item.eventOf(event, kind));
    }

    @Override
    protected ObjectMapper configureMapper(ObjectMapper mapper) {
        return mapper;
    }
}
