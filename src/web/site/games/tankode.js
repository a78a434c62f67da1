import { badge, h } from "../dom.js";
import { setSeatSizeProperties } from "./fitting.js";
import { distinctColours } from "./tankode-colours.js";
import { unpackBattle } from "./tankode-packing.js";

// The viewer of Tankode. Lengths, turns, life and charge are in thousandths.

/** @typedef {CanvasRenderingContext2D} Context2D */
/** @typedef {[x: number, y: number]} Corner */
/** @typedef {ReturnType<typeof tankFromRow>} Tank */

/**
 * @typedef {object} Arena
 * @property {Corner[]} outline
 * @property {Corner[][]} obstacles
 * @property {({label: string, colours: string[]} | null)[]} tanks
 */

/**
 * @typedef {[
 *   x: number, y: number, body: number, turret: number, radar: number, ray: number,
 *   life: number, charge: number, got?: string, sent?: string
 * ]} TankRow
 */

/**
 * @typedef {object} BattleFrame
 * @property {TankRow[]} tanks
 * @property {[x: number, y: number, charge: number, owner: number][]} bullets
 * @property {number} tick
 * @property {boolean} [over]
 * @property {number[]} [silent]
 */

const CANVAS_PIXELS = 1500;
const FLASH_TICKS = 24;
/** More tanks than this need a wider list. */
const MOST_IN_NARROW_LIST = 4;
/**
 * In the arena, a tank with a longer name goes by its seat's number, unless it is the chosen one.
 */
const SHORT_NAME = 16;
/** Indexes into a tank's six colours. */
const BODY_COLOUR = 0;
const BULLET_COLOUR = 3;
const WRECK_COLOURS = ["#3a4051", "#272b38", "#4a5163"];

/**
 * Names the columns of a tank's row in a frame.
 * @param {TankRow} row
 */
function tankFromRow([x, y, body, turret, radar, ray, life, charge, got, sent]) {
  return { x, y, body, turret, radar, ray, life, charge, got, sent };
}

/**
 * @param {Context2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {string} colour
 */
function fillCircle(context, x, y, radius, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/**
 * @param {Context2D} context
 * @param {string} colour
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 */
function fillRoundedRect(context, colour, x, y, width, height) {
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(x, y, width, height, 60);
  context.fill();
}

/**
 * Calls `paint` with the origin at the tank, and +y along `angle`.
 * @param {Context2D} context
 * @param {Tank} tank
 * @param {number} angle
 * @param {() => void} paint
 */
function drawRotated(context, { x, y }, angle, paint) {
  context.save();
  context.translate(x, y);
  context.rotate((angle / 500) * Math.PI);
  paint();
  context.restore();
}

/** @param {Corner[]} corners */
const polygon = (corners) => new Path2D(`M${corners.join(" ")}Z`);

/** @param {Context2D} context @param {Arena} arena @param {number} extent */
function drawGround(context, arena, extent) {
  const floor = polygon(arena.outline);
  context.save();
  context.clip(floor);
  context.fillStyle = "#151a2b";
  context.fill(floor);
  context.fillStyle = "#212840";
  for (let line = 0; line < extent; line += 1000) {
    context.fillRect(line - 10, 0, 20, extent);
    context.fillRect(0, line - 10, extent, 20);
  }
  Object.assign(context, {
    fillStyle: "#39426b",
    strokeStyle: "#6d79b8",
    lineWidth: 45,
    lineJoin: "round",
  });
  for (const obstacle of arena.obstacles) context.stroke(polygon(obstacle));
  for (const obstacle of arena.obstacles) context.fill(polygon(obstacle));
  context.restore();
  Object.assign(context, { strokeStyle: "#6d79b8", lineWidth: 60, lineJoin: "round" });
  context.stroke(floor);
}

/**
 * @param {Context2D} context
 * @param {Tank} tank
 * @param {string[]} colours
 * @param {boolean} isChosen
 */
function drawTank(context, tank, colours, isChosen) {
  const { x, y, ray, life } = tank;
  const [body, track, turret, , radar, scan] = life > 0 ? colours : WRECK_COLOURS;
  if (life > 0) {
    drawRotated(context, tank, tank.radar, () => {
      context.globalAlpha = 0.6;
      fillRoundedRect(context, scan, -14, 0, 28, ray);
      fillCircle(context, 0, ray, 60, scan);
    });
  }
  fillCircle(context, x, y, 500, isChosen ? "#ffffff40" : "#ffffff14");
  drawRotated(context, tank, tank.body, () => {
    for (const side of [-380, 210]) fillRoundedRect(context, track, side, -350, 170, 700);
    fillRoundedRect(context, body, -260, -310, 520, 660);
  });
  drawRotated(context, tank, tank.turret, () => {
    Object.assign(context, { shadowColor: "#000", shadowBlur: 6 });
    fillRoundedRect(context, turret, -48, 0, 96, 560);
    fillCircle(context, 0, 0, 190, turret);
  });
  if (life > 0)
    drawRotated(context, tank, tank.radar, () =>
      fillRoundedRect(context, radar, -110, 20, 220, 55),
    );
}

/**
 * What a tank read at a frame, and what it answered. Its answer is in the next frame.
 * @param {BattleFrame[]} frames
 * @param {number} index
 * @param {number} seat
 * @param {ViewerContext} [viewerContext]
 */
function linesAt(frames, index, seat, viewerContext) {
  const { tanks, over } = frames[index];
  const { got } = tankFromRow(tanks[seat]);
  const next = frames[index + 1];
  const fault = viewerContext?.faults.find(
    (report) => report.seat === seat && report.frame <= index,
  );
  const leftOut = "(left out to keep this file small)";
  if (got === undefined) return { got: leftOut, sent: leftOut };
  if (!got) {
    const why = fault ? `(out by ${fault.fault} ${fault.when})` : "(destroyed)";
    return { got: why, sent: "(not asked)" };
  }
  if (over) return { got: "(the battle is over)", sent: "(not asked)" };
  if (next?.silent?.includes(seat)) {
    return { got, sent: fault ? `(no answer: ${fault.fault})` : "(no answer)" };
  }
  if (next) return { got, sent: tankFromRow(next.tanks[seat]).sent ?? leftOut };
  if (viewerContext && index + 1 < viewerContext.total) return { got, sent: "(loading)" };
  return {
    got,
    sent: viewerContext?.live ? "(not known yet)" : "(not known: the battle stopped here)",
  };
}

/** @type {Viewer<Arena, BattleFrame>} */
export const tankode = {
  rate: 120,
  frameName: "tick",
  isSeekable: true,
  showsLines: true,
  unpack: unpackBattle,
  mount(match, arena, frames, viewerContext) {
    const xs = arena.outline.map(([x]) => x);
    const ys = arena.outline.map(([, y]) => y);
    const left = Math.min(...xs) - 200;
    const right = Math.max(...xs) + 200;
    const bottom = Math.min(...ys) - 200;
    const top = Math.max(...ys) + 200;
    const scale = CANVAS_PIXELS / Math.max(right - left, top - bottom);
    const canvas = h("canvas", {
      width: Math.round((right - left) * scale),
      height: Math.round((top - bottom) * scale),
      role: "img",
      "aria-label": "The arena",
    });
    const context = /** @type {Context2D} */ (canvas.getContext("2d"));
    const tankColours = distinctColours(arena.tanks);
    const got = h("code", "got");
    const sent = h("code", "sent");
    const title = h("b");
    const transcript = h("button", { class: "link", hidden: "" }, "All its lines");
    transcript.onclick = () => viewerContext?.openTranscript?.(viewerContext.seat);
    let clicked = 0;
    let current = 0;
    const hasNumbers = match.players.some((name) => name.length > SHORT_NAME);

    const seatRows = match.players.map((name, seat) => {
      const swatch = h("i", "swatch", hasNumbers && seat);
      const life = h("progress", { class: "life", max: 1000, title: "Life" });
      const charge = h("progress", { class: "charge", max: 1000, title: "Charge" });
      const result = match.results && h("span", "outcome", badge(match.results[seat]));
      swatch.style.borderColor = tankColours[seat][BODY_COLOUR];
      const label = arena.tanks[seat]?.label;
      const row = h(
        "button",
        "seat crew card",
        swatch,
        h("b", {}, name, label !== name && h("small", "muted", " ", label)),
        result,
        life,
        charge,
      );
      row.onclick = () => {
        clicked = seat;
        if (viewerContext) viewerContext.chooseSeat(seat);
        else draw(current);
      };
      return { row, life, charge };
    });

    /**
     * Life lost in the last few ticks shows as a fading flash.
     * @param {number} index
     * @param {number} seat
     */
    function drawHit(index, seat) {
      /**
       * NaN if that frame is not loaded, so that comparisons with it are false.
       * @param {number} age
       */
      function lifeAt(age) {
        const frame = frames[index - age];
        return frame ? tankFromRow(frame.tanks[seat]).life : NaN;
      }
      const ages = [...Array(FLASH_TICKS).keys()];
      const age = ages.find((age) => lifeAt(age) < lifeAt(age + 1));
      const { x, y } = tankFromRow(frames[index].tanks[seat]);
      if (age !== undefined)
        fillCircle(
          context,
          x,
          y,
          520 + 16 * age,
          `rgb(255 170 60 / ${0.75 * (1 - age / FLASH_TICKS)})`,
        );
    }

    /** @param {number} index */
    function draw(index) {
      current = index;
      const chosen = viewerContext?.seat ?? clicked;
      const { bullets, tick, over } = frames[index];
      const tanks = frames[index].tanks.map(tankFromRow);
      context.reset();
      context.setTransform(scale, 0, 0, -scale, -left * scale, top * scale);
      drawGround(context, arena, Math.max(right, top));
      for (const [seat, tank] of tanks.entries()) {
        drawHit(index, seat);
        drawTank(context, tank, tankColours[seat], seat === chosen);
        const { row, life, charge } = seatRows[seat];
        life.value = tank.life;
        charge.value = tank.charge;
        row.ariaPressed = String(seat === chosen);
        row.classList.toggle("wrecked", tank.life === 0);
      }
      for (const [x, y, charge, owner] of bullets) {
        fillCircle(context, x, y, 90 + charge / 10, "#ffffff30");
        fillCircle(context, x, y, 45 + charge / 16, tankColours[owner][BULLET_COLOUR]);
      }
      context.resetTransform();
      Object.assign(context, {
        font: "600 40px system-ui, sans-serif",
        textAlign: "center",
        fillStyle: "#e7eaf6",
        shadowColor: "#000",
        shadowBlur: 6,
      });
      for (const [seat, { x, y }] of tanks.entries()) {
        const name = match.players[seat];
        const tag = name.length > SHORT_NAME && seat !== chosen ? String(seat) : name;
        const half = context.measureText(tag).width / 2;
        const centre = Math.max(half, Math.min(context.canvas.width - half, (x - left) * scale));
        context.fillText(tag, centre, Math.max(40, (top - y - 640) * scale));
      }
      title.textContent = `The lines of ${match.players[chosen]}`;
      transcript.hidden = !viewerContext?.openTranscript;
      const lines = linesAt(frames, index, chosen, viewerContext);
      got.textContent = lines.got;
      sent.textContent = lines.sent;
      return `Tick ${tick} · ${over ? "the end" : `${(tick / 120).toFixed(1)} s`}`;
    }
    const linesPanel = h(
      "div",
      "wire card",
      title,
      transcript,
      h("small", "muted", "got: life speed enemy wall"),
      got,
      h("small", "muted", "sent: accel body turret radar shoot"),
      sent,
    );
    const seatList = h(
      "div",
      "crews",
      seatRows.map(({ row }) => row),
    );
    setSeatSizeProperties(seatList, match.players);
    const aside = h("aside", "beside", seatList, linesPanel);
    return {
      element: h(
        "div",
        `stage fitted ${match.players.length > MOST_IN_NARROW_LIST || hasNumbers ? "wide" : ""}`,
        h("div", "arena", canvas),
        aside,
      ),
      draw,
    };
  },
};
