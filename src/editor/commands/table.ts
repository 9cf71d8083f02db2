// Every command in the manifest, by its id without the `baton.` prefix.
import * as vscode from 'vscode';
import type { Command } from '../services';
import { approveOrDeclineAction, revokeAction, settleAction, showAction } from './actions';
import { acceptCheckFailures, checkProject, showCheckOutput } from './check';
import { commitCheckpoint, pruneAll, pruneOld, saveSnapshot } from './checkpoint';
import { removeApiKey, setApiKey } from './claude';
import { checkConnection, connectAgent, disconnectAgent } from './connect';
import { addFeature, clearFilter, expandGoal, filterFeatures, setPassing } from './features';
import { chooseEncoding, chooseFile, openSource } from './files';
import { acceptListChanges, acceptRetirement, declineRetirement, repairFeatureList, showAudit } from './guard';
import { draftWithClaude, startHandoff } from './handoff';
import { initFolder } from './init';
import { addDecision, addNote, archiveOldNotes, finishOrDropStep, keepBothSides } from './notes';
import {
  addPendingItem,
  allowPolling,
  answerOpenQuestion,
  markDeliverable,
  resolveItem,
  saveAnswer,
} from './pending-items';
import { searchHistory } from './recall';
import { switchRelay } from './relay';
import { checkPrefix, showReport } from './reports';
import { continueRestore, openCheckpoint, restoreAll, restoreFile, restoreLastGreen, undoRestore } from './restore';
import { showBrief, startFreshSession } from './resume';
import { addQuote, commitReview, decideStep, editSubject, showFailure } from './review';
import { directRun, haltRunBy, mergeRun, resumeRun, reviewRun, showRun, showRunLog, startRun } from './runs';
import { compactSession, pinSession, sessionMenu } from './session';
import { setUp } from './set-up';
import { finishChosenTask, openTask, showSummary, startNewTask, switchToTask } from './tasks';
import { confirmByHand, editCommand, proposeCommands, showReceipt, verifyAll, verifyChosenFeature } from './verify';

/** These only read, and so work in Restricted Mode. */
export const READ_ONLY_COMMANDS: Record<string, Command> = {
  open: openSource,
  status: ({ workspace }) => Promise.all([vscode.commands.executeCommand('baton.progress.focus'), workspace.reload()]),
  brief: showBrief,
  recall: searchHistory,
  report: showReport,
  summary: showSummary,
  context: sessionMenu,
  pinSession,
  filterFeatures,
  clearFilter,
  showCheckOutput,
  showReceipt,
  showAction,
  showRun,
  showRunLog,
  prefix: checkPrefix,
  'review.cancel': ({ reviews }) => reviews.cancel(),
  'review.showFailure': showFailure,
};

/** These write files or run programs, and so need a trusted workspace. */
export const TRUSTED_COMMANDS: Record<string, Command> = {
  setUp,
  init: initFolder,
  handoff: startHandoff,
  draftWithClaude,
  setApiKey,
  removeApiKey,
  compact: compactSession,
  resume: startFreshSession,
  check: checkProject,
  acceptFailures: acceptCheckFailures,
  checkpoint: commitCheckpoint,
  snapshot: saveSnapshot,
  openCheckpoint,
  restore: restoreAll,
  restoreFile,
  restoreLastGreen,
  undoRestore,
  continueRestore,
  verify: verifyChosenFeature,
  verifyAll,
  editCommand,
  confirm: confirmByHand,
  proposeCommands,
  repair: repairFeatureList,
  accept: acceptListChanges,
  acceptRetirement,
  declineRetirement,
  audit: showAudit,
  connect: connectAgent,
  disconnect: disconnectAgent,
  relayOn: switchRelay(true),
  relayOff: switchRelay(false),
  doctor: checkConnection,
  answer: answerOpenQuestion,
  saveAnswer,
  wait: addPendingItem('wait'),
  block: addPendingItem('block'),
  resolve: resolveItem,
  allowPolling,
  deliver: markDeliverable,
  approveAction: approveOrDeclineAction,
  revokeAction,
  settleAction,
  prune: pruneOld,
  pruneAll,
  startRun,
  pauseRun: haltRunBy('pause'),
  stopRun: haltRunBy('stop'),
  resumeRun,
  tellRun: directRun,
  reviewRun,
  mergeRun,
  note: addNote,
  decide: addDecision,
  supersede: addDecision,
  startTask: startNewTask,
  switchTask: switchToTask,
  openTask,
  finishTask: finishChosenTask,
  finishStep: finishOrDropStep('done'),
  dropStep: finishOrDropStep('drop'),
  addFeature,
  expandGoal,
  markPassing: setPassing(true),
  markFailing: setPassing(false),
  chooseFile,
  chooseEncoding,
  archive: archiveOldNotes,
  keepBoth: keepBothSides,
  'review.commit': commitReview,
  'review.save': commitReview,
  'review.editSubject': editSubject,
  'review.quote': addQuote,
  'review.keep': decideStep('keep'),
  'review.finish': decideStep('finish'),
  'review.drop': decideStep('drop'),
};
