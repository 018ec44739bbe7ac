using System;
using System.Collections.Generic;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>Runs a <see cref="Nearcast.World"/> on a framework's own objects: it gives them ids, gathers their positions, and shows and hides them.</summary>
    /// <remarks>
    /// Ids are never used twice, so a framework's own may be 0 or be recycled. Set rules on <see cref="World"/> with those ids, but
    /// add, remove and tick only through the adapter, from one thread at a time.
    /// </remarks>
    /// <typeparam name="TObject">What is seen.</typeparam>
    /// <typeparam name="TClient">Who sees it.</typeparam>
    public abstract class WorldAdapter<TObject, TClient> : IDisposable where TObject : class where TClient : class
    {
        // An entity's id is a serial number above its slot, so an event finds its object without hashing.
        private const int SlotBits = 24, SlotMask = (1 << SlotBits) - 1, NotMoving = -1;
        private const double LastStep = (1 << 30) - 1;

        private readonly Dictionary<TObject, ulong> entities = new();
        private readonly Dictionary<TClient, ulong> observers = new();
        private readonly Dictionary<ulong, TClient> clients = new();
        private readonly Queue<int> retiredSlots = new();
        private readonly HashSet<(ulong Observer, ulong Entity)> neverShown = new();
        private readonly double edge;
        private SlotTable<Entry> entries = SlotTable<Entry>.Empty;
        private TObject[] movers = Array.Empty<TObject>();
        private ulong[] moverIds = Array.Empty<ulong>();
        private Float3[] positions = Array.Empty<Float3>();
        private int moverCount, skippedLastTick;
        private ulong serial, firstSkippedLastTick;
        private bool isTicking;

        /// <summary>Makes the world, with the default settings if <paramref name="options"/> is null.</summary>
        protected WorldAdapter(WorldOptions options)
        {
            options ??= new WorldOptions();
            World = new World(options);
            edge = LastStep / Math.Pow(2, options.Precision);
        }

        /// <summary>The world, for rules and queries.</summary>
        public World World { get; }

        /// <summary>During <see cref="Hide"/>, why the object left.</summary>
        protected InterestReason LeaveReason { get; private set; }

        /// <summary>An object's entity id, or 0 if it has not been added.</summary>
        public ulong EntityOf(TObject item) => item != null && entities.TryGetValue(item, out ulong entity) ? entity : 0;

        /// <summary>A client's observer id, or 0 if it has not been added.</summary>
        public ulong ObserverOf(TClient client) => client != null && observers.TryGetValue(client, out ulong observer) ? observer : 0;

        /// <summary>The object that has an entity id, or null.</summary>
        public TObject ObjectOf(ulong entity) => SlotOf(entity) < entries.Values.Length && EntryOf(entity).Id == entity ? EntryOf(entity).Item : null;

        /// <summary>Adds an object, and returns its entity id. Its position is read now, and at every tick until <see cref="SetMoving"/> says otherwise.</summary>
        /// <remarks>Until it has had a valid position, it waits at the edge of the world, where nobody is near.</remarks>
        public ulong AddObject(TObject item, in EntityOptions options = default)
        {
            if (entities.ContainsKey(item)) throw new ArgumentException("The object has been added already.", nameof(item));
            int slot = entries.Take(default);
            ulong entity = (++serial << SlotBits) | (uint)slot;
            try
            {
                if (slot > SlotMask) throw new InvalidOperationException($"An adapter holds at most {SlotMask + 1} objects.");
                AddAt(entity, PositionOf(item), options);
            }
            catch
            {
                entries.Release(slot);
                throw;
            }
            entries.Values[slot] = new Entry { Item = item, Id = entity, Row = NotMoving };
            entities.Add(item, entity);
            StartMoving(entity);
            return entity;
        }

        /// <summary>Removes an object, if it has been added. Its holders hear at the next tick.</summary>
        public void RemoveObject(TObject item)
        {
            if (!entities.Remove(item, out ulong entity)) return;
            World.RemoveEntity(entity);
            StopMoving(entity);
            EntryOf(entity).Id = 0;
            retiredSlots.Enqueue(SlotOf(entity));
        }

        /// <summary>Sets whether ticks read an object's position. If not, it is read once more, now.</summary>
        public void SetMoving(TObject item, bool isMoving)
        {
            ulong entity = entities[item];
            if (isMoving)
            {
                StartMoving(entity);
                return;
            }
            Float3 position = PositionOf(item);
            World.SetPosition(entity, position.X, position.Y, position.Z);
            StopMoving(entity);
        }

        /// <summary>Adds a client, and returns its observer id. Give that a focus on <see cref="World"/>.</summary>
        public ulong AddClient(TClient client, in ObserverOptions options = default)
        {
            if (observers.ContainsKey(client)) throw new ArgumentException("The client has been added already.", nameof(client));
            ulong observer = ++serial;
            World.AddObserver(observer, options);
            observers.Add(client, observer);
            clients.Add(observer, client);
            return observer;
        }

        /// <summary>Removes a client, if it has been added. Nothing is hidden from it.</summary>
        public void RemoveClient(TClient client)
        {
            if (!observers.Remove(client, out ulong observer)) return;
            clients.Remove(observer);
            World.RemoveObserver(observer);
        }

        /// <summary>Sends the positions in one batch, ticks, and calls <see cref="Hide"/> and then <see cref="Show"/> for each client.</summary>
        /// <remarks>Those may add and remove objects and clients, or dispose the adapter, but not tick it.</remarks>
        public void Tick()
        {
            if (isTicking) throw new InvalidOperationException("A tick cannot start while another is being delivered.");
            isTicking = true;
            try
            {
                SendPositions();
                // What is removed during this delivery keeps its slot until the next has named it.
                int expiring = retiredSlots.Count;
                foreach (ObserverChange change in World.Tick()) Deliver(change);
                while (expiring-- > 0) entries.Release(retiredSlots.Dequeue());
                if (retiredSlots.Count == 0) neverShown.Clear();
            }
            finally
            {
                isTicking = false;
            }
        }

        /// <summary>Frees the world. Nothing is hidden.</summary>
        public void Dispose()
        {
            entities.Clear();
            observers.Clear();
            clients.Clear();
            World.Dispose();
            GC.SuppressFinalize(this);
        }

        /// <summary>Where an object is. It must not change the adapter.</summary>
        protected abstract Float3 PositionOf(TObject item);

        /// <summary><see cref="PositionOf"/> for the first <paramref name="count"/> items, once a tick. A loop of your own saves a call for each.</summary>
        /// <remarks>It must write nothing but those positions, and keep neither array.</remarks>
        protected virtual void ReadPositions(TObject[] items, Float3[] positions, int count)
        {
            for (int i = 0; i < count; i++) positions[i] = PositionOf(items[i]);
        }

        /// <summary>A client has come to hold an object.</summary>
        protected abstract void Show(TClient client, TObject item);

        /// <summary>A client no longer holds an object, which may have been removed.</summary>
        protected abstract void Hide(TClient client, TObject item, bool wasRemoved);

        /// <summary>An object's position was refused, or <see cref="Show"/> or <see cref="Hide"/> threw. The tick goes on.</summary>
        protected abstract void Report(Exception problem, TObject item);

        /// <summary>A small number that no other object has until a tick has named this one's removal.</summary>
        internal static int SlotOf(ulong entity) => (int)(entity & SlotMask);

        internal TClient ClientOf(ulong observer) => clients.TryGetValue(observer, out TClient client) ? client : null;

        /// <summary><see cref="SetMoving"/> with no reading, so that a bad position cannot throw.</summary>
        internal void SetPolled(ulong entity, bool isPolled)
        {
            if (isPolled) StartMoving(entity);
            else StopMoving(entity);
        }

        private ref Entry EntryOf(ulong entity) => ref entries.Values[SlotOf(entity)];

        private void AddAt(ulong entity, Float3 position, in EntityOptions options)
        {
            try
            {
                World.AddEntity(entity, position.X, position.Y, position.Z, options);
            }
            catch (ArgumentException)
            {
                // The next tick reports a bad position. Bad options throw again.
                AddAtEdge(entity, options);
            }
        }

        private void AddAtEdge(ulong entity, in EntityOptions options)
        {
            try
            {
                World.AddEntity(entity, edge, 0, 0, options);
            }
            catch (ArgumentException)
            {
                // A shifted origin puts one edge out of range, but never both.
                World.AddEntity(entity, -edge, 0, 0, options);
            }
        }

        private void StartMoving(ulong entity)
        {
            ref Entry entry = ref EntryOf(entity);
            if (entry.Row != NotMoving) return;
            Buffers.Reserve(ref movers, moverCount + 1);
            Buffers.Reserve(ref moverIds, moverCount + 1);
            Buffers.Reserve(ref positions, moverCount + 1);
            (movers[moverCount], moverIds[moverCount]) = (entry.Item, entity);
            entry.Row = moverCount++;
        }

        // The last row fills the gap, so all others keep their place, which the world reads fastest.
        private void StopMoving(ulong entity)
        {
            int row = EntryOf(entity).Row;
            if (row == NotMoving) return;
            moverCount--;
            (movers[row], moverIds[row]) = (movers[moverCount], moverIds[moverCount]);
            movers[moverCount] = null;
            EntryOf(moverIds[row]).Row = row;
            EntryOf(entity).Row = NotMoving;
        }

        internal void SendPositions()
        {
            ReadPositions(movers, positions, moverCount);
            BatchReport report = World.SetPositions(moverIds.AsSpan(0, moverCount), positions.AsSpan(0, moverCount));
            ulong first = report.Skipped > 0 ? moverIds[report.FirstRow] : 0;
            // An object that stays out of bounds is reported once, and not on every tick.
            bool isNews = report.Skipped > skippedLastTick || (first != 0 && first != firstSkippedLastTick);
            (skippedLastTick, firstSkippedLastTick) = (report.Skipped, first);
            if (isNews) Report(new ArgumentException($"{NearcastLibrary.LastError}. Positions skipped on this tick: {report.Skipped}."), movers[report.FirstRow]);
        }

        private void Deliver(in ObserverChange change)
        {
            int index = 0;
            foreach (ulong entity in change.Leaves)
            {
                LeaveReason = change.LeaveReason(index++);
                Deliver(change.Observer, entity, isEnter: false);
            }
            foreach (ulong entity in change.Enters) Deliver(change.Observer, entity, isEnter: true);
        }

        private void Deliver(ulong observer, ulong entity, bool isEnter)
        {
            if (!clients.TryGetValue(observer, out TClient client)) return;
            Entry entry = EntryOf(entity);
            bool wasRemoved = entry.Id != entity;
            try
            {
                if (isEnter && wasRemoved) neverShown.Add((observer, entity));
                else if (isEnter) Show(client, entry.Item);
                else if (!wasRemoved || !neverShown.Remove((observer, entity))) Hide(client, entry.Item, wasRemoved);
            }
            catch (Exception problem)
            {
                Report(problem, entry.Item);
            }
        }

        private struct Entry
        {
            public TObject Item;
            /// <summary>0 once it is removed.</summary>
            public ulong Id;
            public int Row;
        }
    }
}
