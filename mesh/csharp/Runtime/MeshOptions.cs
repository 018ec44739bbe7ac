using System;
using System.Runtime.InteropServices;
using Nearcast.Native;
using static Nearcast.Native.MeshMethods;

namespace Nearcast
{
    /// <summary>A node's settings, fixed when it starts.</summary>
    /// <remarks>
    /// The first node of a mesh stores the map's origin and zones, <see cref="Axes"/> and <see cref="Precision"/>.
    /// A node that differs in those is refused.
    /// </remarks>
    public sealed unsafe class MeshOptions
    {
        private nearcast_mesh_options native;

        /// <summary>The defaults.</summary>
        public MeshOptions()
        {
            MeshLibrary.EnsureLoaded();
            fixed (nearcast_mesh_options* options = &native) MeshLibrary.Check(nearcast_mesh_options_init(options, (nuint)sizeof(nearcast_mesh_options)));
        }

        internal delegate int ConnectCall(nearcast_mesh_options* options, void* handle);

        /// <summary>Keeps meshes on one broker apart: 1 to 64 letters, digits, - and _. Null means <c>nearcast</c>.</summary>
        public string Name { get; set; }

        /// <summary>Whether the strings below that are null come from <c>NATS_URL</c>, <c>NATS_USER</c>, <c>NATS_PASSWORD</c>,
        /// <c>NATS_CREDS</c>, <c>NATS_NKEY</c>, <c>NATS_CA</c>, <c>NATS_CERT</c> and <c>NATS_KEY</c>, as the process was started with.</summary>
        public bool UseEnvironment { get => native.use_environment != 0; set => native.use_environment = value ? 1u : 0; }

        /// <summary>URLs with commas between them. Only these are dialled, so list every server of a cluster. Null means port 4222 of 127.0.0.1.</summary>
        public string Servers { get; set; }

        /// <summary>A user's name or, with no password, a token.</summary>
        public string User { get; set; }

        /// <summary>The user's password.</summary>
        public string Password { get; set; }

        /// <summary>A <c>.creds</c> file, with a user's JWT and seed.</summary>
        public string CredentialsFile { get; set; }

        /// <summary>A file with an NKey seed.</summary>
        public string NKeyFile { get; set; }

        /// <summary>A PEM file of the authorities to trust in place of the system's. It makes TLS required.</summary>
        public string TlsCaFile { get; set; }

        /// <summary>A PEM file with this node's certificate. It makes TLS required.</summary>
        public string TlsCertificateFile { get; set; }

        /// <summary>A PEM file with that certificate's key.</summary>
        public string TlsKeyFile { get; set; }

        /// <summary>Whether the server expects the TLS handshake before its greeting.</summary>
        public bool TlsFirst { get => native.tls_first != 0; set => native.tls_first = value ? 1u : 0; }

        /// <summary>How long starting the node may take. The default is 20 s.</summary>
        public TimeSpan Timeout { get => Duration(native.timeout_ms); set => native.timeout_ms = Milliseconds(value, nameof(Timeout)); }

        /// <summary>The lowest corner of zone 0, along x and the ground's other axis. The default is -2,048 on both.</summary>
        public (double X, double Z) Origin { get => (native.origin[0], native.origin[1]); set => (native.origin[0], native.origin[1]) = value; }

        /// <summary>The edge of a zone. The default is 512.</summary>
        public double ZoneSize { get => native.zone_size; set => native.zone_size = value; }

        /// <summary>How many zones there are along x. The default is 8.</summary>
        public int Columns { get => (int)native.columns; set => native.columns = Status.Unsigned(value, nameof(Columns)); }

        /// <summary>How many there are along the ground's other axis. The default is 8.</summary>
        public int Rows { get => (int)native.rows; set => native.rows = Status.Unsigned(value, nameof(Rows)); }

        /// <inheritdoc cref="WorldOptions.Axes"/>
        public WorldAxes Axes { get => (WorldAxes)native.axes; set => native.axes = (uint)value; }

        /// <inheritdoc cref="WorldOptions.Precision"/>
        public int Precision { get => native.precision; set => native.precision = value; }

        /// <inheritdoc cref="WorldOptions.Radius"/>
        public double Radius { get => native.radius; set => native.radius = value; }

        /// <inheritdoc cref="WorldOptions.Margin"/>
        public double Margin { get => native.margin; set => native.margin = value; }

        /// <inheritdoc cref="WorldOptions.Linger"/>
        public int Linger { get => (int)native.linger; set => native.linger = Status.Unsigned(value, nameof(Linger)); }

        /// <inheritdoc cref="WorldOptions.ThreadCount"/>
        public int ThreadCount { get => (int)native.threads; set => native.threads = Status.Unsigned(value, nameof(ThreadCount)); }

        /// <summary>How long a worker may act without an answer from the broker, and go without a tick. From 0.2 s to an hour; the default is 2.5 s.</summary>
        public TimeSpan Lease { get => Duration(native.lease_ms); set => native.lease_ms = Milliseconds(value, nameof(Lease)); }

        /// <summary>How often a zone that has changed is stored, and so how much a worker's death can undo. From 10 ms to an hour; the default is 1 s.</summary>
        public TimeSpan CheckpointInterval
        {
            get => Duration(native.checkpoint_interval_ms);
            set => native.checkpoint_interval_ms = Milliseconds(value, nameof(CheckpointInterval));
        }

        /// <summary>On how many servers JetStream keeps the mesh, if this node creates it: up to 5. The default, 0, means 3 in a cluster and 1 otherwise.</summary>
        public int Replicas { get => (int)native.replicas; set => native.replicas = Status.Unsigned(value, nameof(Replicas)); }

        /// <summary>The most MiB that wait to be sent, and the most that wait for a tick. A whole zone must fit. The default is 256.</summary>
        public int QueueMebibytes { get => (int)native.queue_mib; set => native.queue_mib = Status.Unsigned(value, nameof(QueueMebibytes)); }

        internal static uint Milliseconds(TimeSpan time, string name) =>
            time.TotalMilliseconds is >= 0 and <= uint.MaxValue
                ? (uint)time.TotalMilliseconds
                : throw new ArgumentOutOfRangeException(name, time, "It must be from 0 to 49 days.");

        /// <summary>Starts a node, and returns the bits of its handle.</summary>
        internal ulong Connect(ConnectCall connect)
        {
            nearcast_mesh_options options = native;
            string[] texts = { Name, Servers, User, Password, CredentialsFile, NKeyFile, TlsCaFile, TlsCertificateFile, TlsKeyFile };
            if (Array.Exists(texts, text => text != null && text.Contains('\0'))) throw new ArgumentException("No option may hold a 0 character.");
            // The struct has its strings side by side, in that order.
            byte** strings = &options.name;
            try
            {
                for (int i = 0; i < texts.Length; i++) strings[i] = texts[i] == null ? null : (byte*)Marshal.StringToCoTaskMemUTF8(texts[i]);
                ulong bits;
                MeshLibrary.Check(connect(&options, &bits));
                return bits;
            }
            finally
            {
                for (int i = 0; i < texts.Length; i++) Marshal.FreeCoTaskMem((IntPtr)strings[i]);
            }
        }

        private static TimeSpan Duration(uint milliseconds) => TimeSpan.FromMilliseconds(milliseconds);
    }
}
