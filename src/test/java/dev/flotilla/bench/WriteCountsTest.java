package dev.flotilla.bench;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WriteCountsTest {
    @Test
    void countsWritesButNotReadsLeasesOrEvents() {
        assertThat(WriteCounts.in("""
                apiserver_request_total{code="201",resource="works",subresource="",verb="POST"} 30
                apiserver_request_total{code="409",resource="works",subresource="status",verb="PATCH"} 1.2e+01
                apiserver_request_total{code="200",resource="works",subresource="",verb="GET"} 500
                apiserver_request_total{code="200",resource="leases",subresource="",verb="PUT"} 500
                apiserver_request_total{code="201",resource="events",subresource="",verb="POST"} 500
                """)).isEqualTo(42);
    }
}
