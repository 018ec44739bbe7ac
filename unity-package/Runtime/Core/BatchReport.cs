using Nearcast.Native;

namespace Nearcast
{
    /// <summary>The rows that a per-tick batch skipped. Its rows stand alone, so the others took effect.</summary>
    /// <remarks>Straight after the call, <see cref="NearcastLibrary.LastError"/> describes the first.</remarks>
    public readonly struct BatchReport
    {
        private readonly nearcast_batch_report report;

        internal BatchReport(nearcast_batch_report report) => this.report = report;

        /// <summary>How many rows were skipped.</summary>
        public int Skipped => (int)report.skipped;

        /// <summary>The first of them, counted from 0. It is 0 if there was none.</summary>
        public int FirstRow => (int)report.first_row;

        /// <summary>Why it was skipped.</summary>
        public NearcastStatus FirstStatus => (NearcastStatus)report.first_status;
    }
}
